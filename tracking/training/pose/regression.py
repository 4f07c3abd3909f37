"""From Gabor faces with angles to the estimator's weights: an eigenspace, then a regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from tracking.arrays import Floats, Image
from tracking.pose.estimator import GRID, PoseFeatures
from tracking.pose.gabor import WAVES_PER_FACE, mirror_order
from tracking.training.pose.heads import Head, nodded
from tracking.training.pose.views import random_view

COMPONENTS = 160
HIDDEN = (192, 96)
BATCH = 256
NOISE = 0.25
_FEATURES = PoseFeatures()
DEGREES = 45.0
"""The unit in which the regression learns."""


@dataclass(frozen=True)
class Examples:
    """Views of heads: as features or as places in the eigenspace, with angles and who they show."""

    values: Floats
    angles: Floats
    people: NDArray[np.str_]
    sittings: NDArray[np.str_]

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Examples":
        return Examples(*(column[chosen] for column in vars(self).values()))


@dataclass(frozen=True)
class Basis:
    mean: Floats
    components: Floats
    """(features, COMPONENTS), scaled halfway to equal variance."""
    parity: Floats
    """1 for a component that a mirror leaves alone, -1 for one that it negates."""

    @classmethod
    def of(cls, features: Floats) -> "Basis":
        """The principal components of these faces together with their mirror images."""
        mirror = mirror_order(len(WAVES_PER_FACE), GRID)
        mean = (features.mean(0) + features.mean(0)[mirror]) / 2
        covariance = (features - mean).T @ (features - mean) / len(features)
        both = (covariance + covariance[mirror][:, mirror]).astype(np.float64) / 2
        variances, directions = (part[..., : -COMPONENTS - 1 : -1] for part in np.linalg.eigh(both))
        scales = variances**-0.25 / np.sqrt(np.sqrt(variances).mean())
        parity = np.sign((directions * directions[mirror]).sum(0))
        return cls(mean, (directions * scales).astype(np.float32), parity.astype(np.float32))

    def project(self, features: Floats) -> Floats:
        return (features - self.mean) @ self.components


def features_of(views: Sequence[Image]) -> Floats:
    parts = np.array_split(np.array(views, np.float32), len(views) // 64 + 1)
    return np.concatenate([_FEATURES(part) for part in parts])


def examples_of(heads: Sequence[Head], basis: Basis, random: np.random.Generator) -> Examples:
    """One random view of each head. List a head several times for more."""
    heads = [nodded(head, random) for head in heads]
    places = [
        basis.project(features_of([random_view(head, random) for head in heads[at : at + 32]]))
        for at in range(0, len(heads), 32)
    ]
    return Examples(
        np.concatenate(places),
        np.array([head.angles for head in heads], np.float32),
        np.array([head.person for head in heads]),
        np.array([head.sitting for head in heads]),
    )


def with_angles(heads: Sequence[Head], angles: Floats) -> list[Head]:
    return [replace(head, angles=(y, p)) for head, (y, p) in zip(heads, angles, strict=True)]


class SittingErrors(nn.Module):
    """What each sitter made of the angles they were asked for: an offset and a gain.

    Some turn less than asked, and some sit askew. Learning that here keeps the regression from
    explaining it by who they are. The errors average to zero, so the scale stays the stated one.
    """

    def __init__(self, sittings: int) -> None:
        super().__init__()
        self.errors = nn.Parameter(torch.zeros(sittings, 4))

    def forward(self, stated: torch.Tensor, sitting: torch.Tensor) -> torch.Tensor:
        """Sitting 0 stands for every other set, and is taken at its word."""
        errors = nn.functional.pad(self.errors - self.errors.mean(0), (0, 0, 1, 0))[sitting]
        return stated * (1 + errors[:, 2:]) + errors[:, :2]


def fit(examples: Examples, basis: Basis, steps: int) -> dict[str, Floats]:
    """The weights of a `PoseEstimator`.

    It learns from blends of two faces that are turned alike, with noise. That makes new people
    out of few, and keeps the answers from snapping to the studios' few angles.
    """
    torch.manual_seed(0)
    places, stated = torch.from_numpy(examples.values), torch.from_numpy(examples.angles) / DEGREES
    names, numbers = np.unique(np.append(examples.sittings, ""), return_inverse=True)
    sittings, errors = torch.from_numpy(numbers), SittingErrors(len(names) - 1)
    layers = [nn.Linear(*pair) for pair in zip((COMPONENTS, *HIDDEN), (*HIDDEN, 2), strict=True)]
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    groups = [{"params": network.parameters()}, {"params": errors.parameters(), "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.15, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [4e-3, 2e-2], steps, pct_start=0.1)
    # Every other face of a batch is seen in a mirror.
    mirrored = (torch.arange(BATCH) % 2 == 0)[:, None]
    place_signs = torch.where(mirrored, torch.from_numpy(basis.parity), 1.0)
    angle_signs = torch.where(mirrored, torch.tensor([-1.0, 1.0]), 1.0)
    for _ in range(steps):
        batch = torch.randint(len(places), (BATCH,))
        seen = places[batch] * place_signs
        wanted = errors(stated[batch], sittings[batch]) * angle_signs
        order = torch.argsort(wanted[:, 0] + 0.4 * torch.randn(BATCH))
        share = (0.75 * torch.rand(BATCH, 1) - 0.25).clip(min=0)
        seen, wanted = (part[order].lerp(part[order.roll(1)], share) for part in (seen, wanted))
        seen += NOISE * torch.randn(BATCH, COMPONENTS)
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.smooth_l1_loss(network(seen), wanted, beta=0.2))
        optimiser.step()
        schedule.step()
    weights = dict(vars(basis))
    for index, layer in enumerate(layers):
        unit = DEGREES if layer is layers[-1] else 1.0
        weights[f"weight{index}"] = np.ascontiguousarray(layer.weight.detach().numpy().T) * unit
        weights[f"bias{index}"] = layer.bias.detach().numpy() * unit
    return weights

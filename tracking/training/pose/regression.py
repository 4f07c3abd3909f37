"""From Gabor faces with angles to the estimator's weights: an eigenspace, then a regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from tracking.arrays import Floats, Image
from tracking.pose.estimator import PoseFeatures, parity
from tracking.training.pose.heads import Head, nodded
from tracking.training.pose.views import random_view

COMPONENTS = 160
HIDDEN = (192, 96)
BATCH = 128
NOISE = 0.3
BLEND = 0.25
STEADINESS = 0.5
DECAY = 0.15
_FEATURES = PoseFeatures()
DEGREES = 45.0
"""The unit in which the regression learns."""


@dataclass(frozen=True)
class Examples:
    """Pairs of views of one head: their places in the eigenspace, their angles, and whose it is."""

    places: Floats
    """(pairs, 2, COMPONENTS)"""
    angles: Floats
    """(pairs, 2, 2)"""
    people: NDArray[np.str_]
    sittings: NDArray[np.str_]

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Examples":
        return Examples(*(column[chosen] for column in vars(self).values()))

    def __add__(self, other: "Examples") -> "Examples":
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        return Examples(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Basis:
    mean: Floats
    """(2, 1, features)"""
    components: Floats
    """(2, features, COMPONENTS / 2): the even and the odd, scaled halfway to equal variance."""

    @classmethod
    def of(cls, features: Floats) -> "Basis":
        """The principal components of these faces together with their mirror images."""
        mean = features.mean(1, keepdims=True)
        mean[1] = 0
        covariances = (features - mean).mT @ (features - mean) / features.shape[1]
        variances, directions = (p[..., -COMPONENTS // 2 :] for p in np.linalg.eigh(covariances))
        scales = variances**-0.25 / np.sqrt(np.sqrt(variances).mean())
        return cls(mean, directions * scales[:, None])

    def project(self, features: Floats) -> Floats:
        return np.concatenate((features - self.mean) @ self.components, axis=1)


def features_of(views: Sequence[Image]) -> Floats:
    parts = np.array_split(np.array(views, np.float32), len(views) // 64 + 1)
    return np.concatenate([_FEATURES(part) for part in parts], axis=1)


def examples_of(heads: Sequence[Head], basis: Basis, random: np.random.Generator) -> Examples:
    """Two random views of each head. List a head several times for more."""
    twice = [nodded(head, random) for head in heads for _ in range(2)]
    places = [
        basis.project(features_of([random_view(head, random) for head in twice[at : at + 32]]))
        for at in range(0, len(twice), 32)
    ]
    return Examples(
        np.concatenate(places).reshape(len(heads), 2, -1),
        np.array([head.angles for head in twice], np.float32).reshape(-1, 2, 2),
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
        return stated * (1 + errors[..., 2:]) + errors[..., :2]


def fit(examples: Examples, basis: Basis, steps: int) -> dict[str, Floats]:
    """The weights of a `PoseEstimator`.

    It learns from blends of two faces that are turned alike, with noise. That makes new people
    out of few, and keeps the answers from snapping to the studios' few angles. Two views of one
    head must also agree, so that a box that wobbles does not make the angles wobble.
    """
    torch.manual_seed(0)
    places, stated = torch.from_numpy(examples.places), torch.from_numpy(examples.angles) / DEGREES
    names, numbers = np.unique(np.append(examples.sittings, ""), return_inverse=True)
    sittings, errors = torch.from_numpy(numbers), SittingErrors(len(names) - 1)
    layers = [nn.Linear(*pair) for pair in zip((COMPONENTS, *HIDDEN), (*HIDDEN, 2), strict=True)]
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    groups = [{"params": network.parameters()}, {"params": errors.parameters(), "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [4e-3, 2e-2], steps, pct_start=0.1)
    # Every other face of a batch is seen in a mirror.
    mirrored = (torch.arange(BATCH) % 2 == 0)[:, None, None]
    place_signs = torch.where(mirrored, torch.from_numpy(parity(COMPONENTS)), 1.0)
    angle_signs = torch.where(mirrored, torch.tensor([-1.0, 1.0]), 1.0)
    for _ in range(steps):
        batch = torch.randint(len(places), (BATCH,))
        seen = places[batch] * place_signs
        wanted = errors(stated[batch], sittings[batch, None]) * angle_signs
        order = torch.argsort(wanted[:, 0, 0] + 0.4 * torch.randn(BATCH))
        share = BLEND * (1.5 * torch.rand(BATCH, 1, 1) - 0.5).clip(min=0)
        seen, wanted = (part[order].lerp(part[order.roll(1)], share) for part in (seen, wanted))
        wrong = network(seen + NOISE * torch.randn(BATCH, 1, COMPONENTS)) - wanted
        optimiser.zero_grad()
        (_size(wrong) + STEADINESS * _size(wrong[:, 0] - wrong[:, 1])).backward()
        optimiser.step()
        schedule.step()
    weights = dict(vars(basis))
    for index, layer in enumerate(layers):
        unit = DEGREES if layer is layers[-1] else 1.0
        weights[f"weight{index}"] = np.ascontiguousarray(layer.weight.detach().numpy().T) * unit
        weights[f"bias{index}"] = layer.bias.detach().numpy() * unit
    return weights


def _size(errors: torch.Tensor) -> torch.Tensor:
    return nn.functional.smooth_l1_loss(errors, torch.zeros_like(errors), beta=0.2)

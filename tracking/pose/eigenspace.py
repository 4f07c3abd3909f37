"""A pose eigenspace, and the curve that a turning head draws in it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracking.arrays import Floats
from tracking.pose.turns import Representation, Turn, mean_turn

COMPONENTS = 10


class Placement(NamedTuple):
    """Where n faces lie."""

    points: Floats
    """(n, components)"""
    yaws: Floats
    """The angle at the nearest point of the manifold."""
    distances: Floats
    """From that point, as the root mean square over a face's values, whose own is 1."""


@dataclass(frozen=True)
class Eigenspace:
    mean: Floats
    components: Floats
    """(components, values), orthonormal, the strongest first."""
    explained: Floats
    """Each component's share of the sequence's variance."""
    points: Floats
    """Where the sequence's own faces lie, (frames, components)."""
    curve_yaws: Floats
    """Rising angles, at which `curve` gives the manifold."""
    curve: Floats
    """(angles, components)"""

    @classmethod
    def of(cls, turn: Turn, representation: Representation) -> "Eigenspace":
        """Principal components of one sequence. For a generic space, pass a `mean_turn`."""
        vectors = turn.vectors[representation]
        mean = vectors.mean(0)
        _, strengths, directions = np.linalg.svd(vectors - mean, full_matrices=False)
        components = directions[: min(COMPONENTS, len(vectors) - 1)]
        # A component's sign is arbitrary. This choice makes two plots of like turns look alike.
        trends = np.stack([turn.yaws] + [np.abs(turn.yaws)] * (len(components) - 1), 1)
        agreement = (((vectors - mean) @ components.T) * trends).sum(0)
        components = np.where(agreement[:, None] < 0, -components, components)
        manifold = mean_turn([turn])
        return cls(
            mean,
            components,
            (strengths**2 / (strengths**2).sum())[: len(components)],
            (vectors - mean) @ components.T,
            manifold.yaws,
            (manifold.vectors[representation] - mean) @ components.T,
        )

    def project(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) @ self.components.T

    def place(self, vectors: Floats) -> Placement:
        points = self.project(vectors)
        starts, steps = self.curve[:-1], np.diff(self.curve, axis=0)
        offsets = points[:, None] - starts
        shares = ((offsets * steps).sum(2) / ((steps**2).sum(1) + 1e-12)).clip(0, 1)
        within = ((offsets - shares[..., None] * steps) ** 2).sum(2)
        nearest, each = within.argmin(1), np.arange(len(points))
        outside = ((vectors - self.mean - points @ self.components) ** 2).sum(1)
        return Placement(
            points,
            np.interp(nearest + shares[each, nearest], np.arange(len(self.curve)), self.curve_yaws),
            np.sqrt((within[each, nearest] + outside) / len(self.mean)),
        )


def bend(yaws: Floats, points: Floats) -> float:
    """The share of the first three components' variance that two straight lines leave over.

    The paper finds poses "along two lines" that meet at the frontal view. 0 is that exactly, with
    equal steps for equal angles.
    """
    points = points[:, :3] - points[:, :3].mean(0)
    lines = np.stack([np.ones_like(yaws), np.minimum(yaws, 0), np.maximum(yaws, 0)], 1)
    left_over = points - lines @ np.linalg.lstsq(lines, points)[0]
    return float((left_over**2).sum() / (points**2).sum())

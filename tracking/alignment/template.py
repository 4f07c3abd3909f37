"""Following a face from frame to frame, with its last confirmed patch as the appearance model.

The face model is frontal, but a track's own patch fits a turned or half-hidden head too. The step
is that of `solver`. As the appearance stays that of the patch, so does the Jacobian, and the whole
of equation 3 folds into constants.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from tracking.alignment.model import patch_grid, ridge, standardised, warp_jacobians
from tracking.alignment.solver import composed, limited
from tracking.arrays import Array
from tracking.backend import Backend
from tracking.frames import Frame

TEMPLATE_SIZE = 24
MOTION, PATCH, LIGHT = slice(0, 4), slice(4, 5), slice(5, 7)
# The sum of u², and of v², over the patch.
LIGHT_ENERGY = (TEMPLATE_SIZE**2 - 1) / 12


@dataclass(frozen=True, slots=True)
class Templates:
    rows: Array
    """(n, 7, N): the four columns of the Jacobian, the patch, and light from two sides."""
    inverse_gram: Array
    """(n, 7, 7)."""

    @classmethod
    def take(cls, backend: Backend, frames: Sequence[Frame], warps: Array) -> "Templates":
        xp = backend.xp
        samples = backend.sample(frames, warps, TEMPLATE_SIZE)
        patches = xp.reshape(standardised(backend, samples), samples.shape)
        u, v, _ = patch_grid(backend, TEMPLATE_SIZE)
        appearance = xp.stack(xp.broadcast_arrays(patches, u, v), axis=1)
        images = xp.concat([warp_jacobians(backend, patches), appearance], axis=1)
        rows = xp.reshape(images, (*images.shape[:2], -1))
        return cls(rows, xp.linalg.inv(rows @ rows.mT + ridge(backend, rows.shape[1])))

    @classmethod
    def stacked(cls, backend: Backend, parts: Sequence["Templates"]) -> "Templates":
        if len(parts) == 1:
            return parts[0]
        concat = backend.xp.concat
        return cls(concat([p.rows for p in parts]), concat([p.inverse_gram for p in parts]))

    def __getitem__(self, index: int) -> "Templates":
        chosen = slice(index, index + 1)
        return Templates(self.rows[chosen, ...], self.inverse_gram[chosen, ...])

    @property
    def patches(self) -> Array:
        """(n, N, 1)."""
        return self.rows[:, PATCH, :].mT


@dataclass(frozen=True, slots=True)
class Followed:
    warps: Array
    """(n, 4)."""
    patches: Array
    """The standardised patches at those warps, to first order, (n, N, 1)."""
    explained: Array
    """The share of each patch's variance, less side light, that its template explains, (n, 1)."""


def follow(
    backend: Backend,
    templates: Templates,
    frames: Sequence[Frame],
    warps: Array,
    max_steps: int,
    tolerance: float,
) -> Followed:
    """Refine one warp for each frame, until no step exceeds `tolerance` of the patch's side."""
    for _ in range(max_steps):
        patches = standardised(backend, backend.sample(frames, warps, TEMPLATE_SIZE))
        projections = templates.rows @ patches
        weights = templates.inverse_gram @ projections
        step, longest = limited(backend, -weights[:, MOTION, :])
        warps = composed(backend, warps, step)
        if longest < tolerance:
            break
    # A bare wall is mostly a slope of light, which must not count as a fit.
    slopes = projections[:, LIGHT, :]
    light = slopes.mT @ slopes * (1 / LIGHT_ENERGY)
    explained = ((weights.mT @ projections - light) / (TEMPLATE_SIZE**2 + 1 - light))[:, 0, :]
    return Followed(warps, patches + templates.rows[:, MOTION, :].mT @ step, explained)

"""A track's own last confirmed patch as its appearance model.

The face model is frontal. A patch with a few lighting terms follows a turned or half-hidden head
as well, with the same solver.
"""

from collections.abc import Sequence

from tracking.alignment.model import Appearance, patch_grid, standardised
from tracking.arrays import Array
from tracking.backend import Backend
from tracking.frames import Frame

TEMPLATE_SIZE = 24


def templates(backend: Backend, frames: Sequence[Frame], warps: Array) -> Appearance:
    """One model for each warp: the patch, free in contrast and in light from any side."""
    xp = backend.xp
    samples = backend.sample(frames, warps, TEMPLATE_SIZE)
    patches = xp.reshape(standardised(backend, samples), samples.shape)
    u, v, _ = patch_grid(backend, TEMPLATE_SIZE)
    return Appearance.build(backend, xp.stack(xp.broadcast_arrays(patches, patches, u, v), axis=1))

"""The square in which a head is looked at, from profile to profile."""

import numpy as np

from tracking.arrays import Floats

BOX_HEIGHTS = 1.05
"""The square's side. A box's width depends on the yaw, but its height does not."""

# From the five landmarks to two vectors: along the eyes and mouth, and from the eyes to the mouth.
_AXES = np.kron([[-1, -0.5], [1, -0.5], [0, 0], [-1, 0.5], [1, 0.5]], [[1], [1j]])
# The first vector's length in lengths of the second, in profile and half turned. Frontal is 1.6.
_SPREADS, _TRUSTS = np.array([0.5, 1.1]), np.array([0.0, 1.0])
_CENTRE = np.array([[0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0.5, 0], [0, 0, 0, 0.5]], np.float32)


def landmark_rolls(landmarks: Floats) -> Floats:
    """The lean of the eyes' and the mouth's lines, in radians, fading to zero in profile.

    Those lines stay level whatever the yaw and pitch, but shrink to nothing in profile. There a
    lean looks just like a nod, and the nod is far more common.
    """
    axes = landmarks.reshape(*landmarks.shape[:-2], 10) @ _AXES
    lengths = np.abs(axes)
    trust = np.interp(lengths[..., 0] / (lengths[..., 1] + 1e-6), _SPREADS, _TRUSTS)
    along = axes[..., 0]
    return np.asarray(np.arctan2(along.imag, along.real) * trust, np.float32)


def head_warps(boxes: Floats, rolls: Floats, box_heights: float = BOX_HEIGHTS) -> Floats:
    """Warps (n, 4) that set each head upright. `rolls` are in radians."""
    warps, sides = boxes @ _CENTRE, boxes[:, 3] * box_heights
    warps[:, 0], warps[:, 1] = sides * np.cos(rolls), sides * np.sin(rolls)
    return warps

"""The square in which a head is looked at, from profile to profile."""

import numpy as np

from tracking.arrays import Floats
from tracking.geometry import centres

BOX_HEIGHTS = 1.1
"""The square's side. A box's width depends on the yaw, but its height does not."""

# From the five landmarks to two vectors: along the eyes and mouth, and from the eyes to the mouth.
_AXES = np.array([[-1, -0.5], [1, -0.5], [0, 0], [-1, 0.5], [1, 0.5]], np.complex64)
# The first vector's length, in lengths of the second: about 1.6 in a frontal face.
_PROFILE_SPREAD, _TURNED_SPREAD = 0.5, 1.1


def landmark_rolls(landmarks: Floats) -> Floats:
    """The lean of the eyes' and the mouth's lines, in radians, fading to zero in profile.

    Those lines stay level whatever the yaw and pitch, but shrink to nothing in profile. There a
    lean looks just like a nod, and the nod is far more common.
    """
    axes = (landmarks[..., 0] + 1j * landmarks[..., 1]) @ _AXES
    lengths = np.abs(axes)
    spread = lengths[..., 0] / (lengths[..., 1] + 1e-6)
    trust = np.interp(spread, (_PROFILE_SPREAD, _TURNED_SPREAD), (0.0, 1.0))
    return np.asarray(np.angle(axes[..., 0]) * trust, np.float32)


def head_warps(boxes: Floats, rolls: Floats, box_heights: float = BOX_HEIGHTS) -> Floats:
    """Warps (n, 4) that set each head upright. `rolls` are in radians."""
    warps = np.empty((len(boxes), 4), np.float32)
    sides = boxes[:, 3] * box_heights
    warps[:, 0], warps[:, 1] = sides * np.cos(rolls), sides * np.sin(rolls)
    warps[:, 2:] = centres(boxes)
    return warps

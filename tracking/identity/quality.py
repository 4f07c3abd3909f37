"""How much a view of a face can tell, judged before it is embedded."""

import math

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.frames import Frame
from tracking.results import Pose

# Each pair is a measure's knots and the share of the quality that is left at them.
BY_SIZE = (14, 24, 40, 80), (0, 0.25, 0.55, 1)
# Two people in profile look more alike to an embedder than one person from two sides.
BY_TURN = (15, 30, 45, 60, 70), (1, 0.85, 0.5, 0.15, 0)
BY_SCORE = (0.4, 0.88), (0.3, 1)
BY_FIT = (0.4, 0.78), (0.3, 1)
BY_SHARPNESS = (0.05, 0.15, 0.28), (0, 0.55, 1)
# A crop is smeared past the picture's edge, and two smeared faces look alike.
BY_SHARE_IN_PICTURE = (0.35, 0.6), (0, 1)
EYES_TO_LIPS = np.s_[16:42, 12:36]


def view_quality(
    size: float, pose: Pose, score: float, fit: float, patch: Image | Floats, in_picture: float
) -> float:
    """From 0 to 1. `Calibration` knows what similarities mean at each quality.

    `size` is the box's in pixels, `score` the detector's, `fit` the share of the face's variance
    that the face model explains, `patch` the luma in the face's frame at 48 x 48, and `in_picture`
    the result of `share_in_picture`.
    """
    return float(
        np.interp(size, *BY_SIZE)
        * np.interp(math.hypot(pose.yaw, pose.pitch), *BY_TURN)
        * np.interp(score, *BY_SCORE)
        * np.interp(fit, *BY_FIT)
        * np.interp(_sharpness(patch), *BY_SHARPNESS)
        * np.interp(in_picture, *BY_SHARE_IN_PICTURE)
    )


def share_in_picture(warp: Floats, frame: Frame) -> float:
    """Of the face's frame, taken as upright."""
    a, b, x, y = warp.tolist()
    side = math.hypot(a, b)
    across, down = (
        max(min(middle + side / 2, end) - max(middle - side / 2, 0), 0)
        for middle, end in ((x, frame.width), (y, frame.height))
    )
    return float(across * down / max(side**2, 1))


def _sharpness(patch: Image | Floats) -> float:
    """Fine detail against coarse. The finest is left out, since noise would pass for it."""
    values = np.asarray(patch, np.float32)
    fine, coarse = (cv2.GaussianBlur(values, (0, 0), sigma)[EYES_TO_LIPS] for sigma in (0.8, 1.6))
    return float((fine - coarse).std() / (coarse.std() + 1))

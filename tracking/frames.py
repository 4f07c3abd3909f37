"""One upright picture of a video, a camera or a photo."""

import math
from collections.abc import Callable
from functools import cached_property

import cv2
import numpy as np

from tracking.arrays import Array, Floats, Image
from tracking.geometry import shrink, warp_patch

CLOSEST_STEP = 0.75
"""Samples are taken from the pyramid level where they lie 1 to 2 times this many pixels apart."""


class Frame:
    """Most frames are only ever read as luma, so colour and the pyramid are made on demand."""

    def __init__(self, time: float, luma: Image, make_bgr: Callable[[], Image]) -> None:
        """`time` is in seconds. `luma` may be a view with padded rows."""
        self.time = time
        self.luma = luma
        self.height, self.width = luma.shape
        self.uploaded: Array | None = None
        self._make_bgr = make_bgr
        self._levels = [luma]

    @classmethod
    def from_bgr(cls, bgr: Image, time: float = 0.0) -> "Frame":
        return cls(time, np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), np.uint8), lambda: bgr)

    @cached_property
    def bgr(self) -> Image:
        return self._make_bgr()

    def level(self, halvings: int) -> Image:
        """The luma, halved that many times."""
        while len(self._levels) <= halvings:
            self._levels.append(shrink(self._levels[-1], 2))
        return self._levels[halvings]

    def patch(self, warp: Floats, size: int) -> Image:
        """The luma in the warp's square."""
        halvings = halvings_for(math.hypot(warp[0], warp[1]) / size)
        return warp_patch(self.level(halvings), warp, size, 1 << halvings)


def halvings_for(step: float) -> int:
    """The pyramid level to sample, for samples that lie `step` of the frame's pixels apart."""
    return max(int(step / CLOSEST_STEP).bit_length() - 1, 0)

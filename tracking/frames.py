"""One upright picture of a video, a camera or a photo."""

from collections.abc import Callable
from functools import cached_property

import cv2
import numpy as np

from tracking.arrays import Array, Image
from tracking.geometry import shrink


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

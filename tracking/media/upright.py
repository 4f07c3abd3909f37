"""From a decoder's pictures to `Frame`s: upright, with square pixels, copied only if need be."""

import struct

import cv2
import numpy as np
from av.sidedata.sidedata import Type
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from tracking.arrays import Image
from tracking.frames import Frame
from tracking.media import limits

LUMA_FIRST = frozenset(
    {f"yuv{kind}{layout}p" for kind in ("", "j", "a") for layout in (410, 411, 420, 422, 440, 444)}
    | {"nv12", "nv21", "gray"}
)
FLIP_CODES = {(True, False): 1, (False, True): 0, (True, True): -1}


class Upright:
    """Converts a run of like pictures. The luma keeps the video's own range, often 16 to 235."""

    def __init__(self, first: VideoFrame, pixel_aspect: float) -> None:
        matrix = first.side_data.get(Type.DISPLAYMATRIX)
        # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._flip = FLIP_CODES.get((c < 0, b < 0) if self._transposed else (a < 0, d < 0))
        self._pixel_aspect = pixel_aspect
        self.stored_size = first.width, first.height
        # Setting a converter up costs far more than using it, so each job keeps its own.
        self._to_grey, self._to_bgr = VideoReformatter(), VideoReformatter()

    def frame(self, picture: VideoFrame, time: float) -> Frame:
        width = round(picture.width * self._pixel_aspect)
        limits.check_pixels("video", width, picture.height, limits.MAX_VIDEO_PIXELS)
        grey = picture
        if width != picture.width or picture.format.name not in LUMA_FIRST:
            grey = self._to_grey.reformat(picture, width, format="gray", threads=1)

        def make_bgr() -> Image:
            bgr = self._to_bgr.reformat(picture, width, format="bgr24", threads=1)
            return np.ascontiguousarray(self._turn(np.asarray(bgr.to_ndarray(), np.uint8)))

        return Frame(time, self._turn(_first_plane(grey)), make_bgr)

    def _turn(self, image: Image) -> Image:
        if self._transposed:
            image = np.asarray(cv2.transpose(image), np.uint8)
        if self._flip is not None:
            image = np.asarray(cv2.flip(image, self._flip), np.uint8)
        return image


def _first_plane(picture: VideoFrame) -> Image:
    plane = picture.planes[0]
    rows: Image = np.asarray(plane).reshape(plane.height, -1)[:, : plane.width]
    # The decoder predicts later pictures from this very memory.
    rows.flags.writeable = False
    return rows if plane.line_size > 0 else rows[::-1].copy()

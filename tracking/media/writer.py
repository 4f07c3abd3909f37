"""Writes videos that browsers can play."""

import math
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import IO, Any, Self

import av
import cv2
import numpy as np
from av.audio.frame import AudioFrame
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from tracking.arrays import Image
from tracking.media.soundtrack import SAMPLE_RATE

# For each container: the picture's codec, its options for speed, and the sound's codec.
CODECS = {
    "mp4": ("libx264", {"preset": "superfast", "crf": "24"}, "aac"),
    "webm": (
        "libvpx",
        {"deadline": "realtime", "cpu-used": "8", "crf": "12", "b": "4M"},
        "libopus",
    ),
}
TICKS_A_SECOND = 90000
KEY_FRAME_SECONDS = 2
BT601 = 6


class VideoWriter:
    """A context manager. Frames keep their own times, so a variable rate stays as it was."""

    def __init__(
        self,
        target: Path | IO[bytes],
        size: tuple[int, int],
        rate: float,
        container: str = "mp4",
        sound: Iterable[AudioFrame] = (),
    ) -> None:
        """`size` is width and height, and is made even. `sound` comes from `soundtrack`."""
        self.size = size[0] - size[0] % 2, size[1] - size[1] % 2
        picture_codec, options, sound_codec = CODECS[container]
        self._file = av.open(str(target) if isinstance(target, Path) else target, "w", container)
        self._picture: Any = self._file.add_stream(
            picture_codec,
            Fraction(rate).limit_denominator(1001),
            options,
            width=self.size[0],
            height=self.size[1],
            time_base=Fraction(1, TICKS_A_SECOND),
            gop_size=math.ceil(KEY_FRAME_SECONDS * rate),
            colorspace=BT601,
            thread_count=2,
        )
        self._converter = VideoReformatter()
        self._last_tick = -1
        self._pieces = iter(sound)
        self._next_piece = next(self._pieces, None)
        self._sound: Any = self._next_piece and self._file.add_stream(sound_codec, SAMPLE_RATE)

    def write(self, bgr: Image, time: float) -> None:
        picture = self._converter.reformat(
            VideoFrame.from_ndarray(fitted(bgr, self.size)[0], "bgr24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU601,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        picture.pts = self._last_tick = max(round(time * TICKS_A_SECOND), self._last_tick + 1)
        picture.time_base = Fraction(1, TICKS_A_SECOND)
        self._file.mux(self._picture.encode(picture))
        while self._next_piece and (self._next_piece.time or 0) <= time:
            self._file.mux(self._sound.encode(self._next_piece))
            self._next_piece = next(self._pieces, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        with self._file:
            if kind is None:
                self._file.mux(self._picture.encode(None))
                if self._sound:
                    self._file.mux(self._sound.encode(None))


def fitted(bgr: Image, size: tuple[int, int]) -> tuple[Image, float, tuple[int, int]]:
    """The picture scaled to fit `size` and centred on black; its scale; its top-left corner."""
    height, width = bgr.shape[:2]
    if 0 <= width - size[0] <= 1 and 0 <= height - size[1] <= 1:
        return bgr[: size[1], : size[0]], 1.0, (0, 0)
    scale = min(size[0] / width, size[1] / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    canvas = np.zeros((size[1], size[0], 3), np.uint8)
    canvas[top : top + height, left : left + width] = cv2.resize(
        bgr, (width, height), interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    )
    return canvas, scale, (left, top)

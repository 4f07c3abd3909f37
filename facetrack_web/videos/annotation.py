"""Draws boxes, pose and names into a video's pictures, in the colours of the page's overlay."""

import colorsys
from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np

from facetrack_web.videos.formats import Verdicts
from tracking.arrays import Image
from tracking.media.lettering import letter
from tracking.results import Verdict
from tracking.rows import Rows

Colour = tuple[int, ...]

UNKNOWN_COLOUR = (240, 232, 226)
INK = (32, 18, 11)
GOLDEN_ANGLE = 137.508
NOSE_REACH = 0.7


class Annotator:
    def __init__(self, chunks: Iterable[Rows], verdicts: Verdicts, size: tuple[int, int]) -> None:
        self._rows = (row for rows in chunks for row in rows)
        self._row = next(self._rows, None)
        self._verdicts = verdicts
        self._font_size = max(round(min(size) / 32), 12)
        self._thickness = max(round(min(size) / 300), 1)
        # Not the module's cache, which would keep an erased name in the worker's memory.
        self._label = lru_cache(256)(self._draw_label)

    def draw(self, frame: int, canvas: Image, scale: float, corner: tuple[int, int]) -> None:
        """Frames come in order. The frame lies on the canvas at `corner`, enlarged by `scale`."""
        while self._row is not None and self._row["frame"] <= frame:
            box = self._row["box"] * scale + (*corner, 0, 0)
            self._draw_face(canvas, int(self._row["track"]), box, np.radians(self._row["pose"]))
            self._row = next(self._rows, None)

    def _draw_face(self, canvas: Image, track: int, box: np.ndarray, pose: np.ndarray) -> None:
        colour = _colour(self._verdicts[track])
        x, y, width, height = np.rint(box).astype(int).tolist()
        yaw, pitch, _ = pose
        middle = box[:2] + box[2:] / 2
        nose = middle - NOSE_REACH * width * np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch)])
        cv2.rectangle(canvas, (x, y, width, height), colour, self._thickness)
        ends = np.rint([middle, nose]).astype(int).tolist()
        cv2.line(canvas, ends[0], ends[1], colour, self._thickness, cv2.LINE_AA)

        label = self._label(track)[: canvas.shape[0], : canvas.shape[1]]
        tall, wide = label.shape[:2]
        top = int(np.clip(y - tall if y >= tall else y + height, 0, canvas.shape[0] - tall))
        left = int(np.clip(x - self._thickness // 2, 0, canvas.shape[1] - wide))
        canvas[top : top + tall, left : left + wide] = label

    def _draw_label(self, track: int) -> Image:
        verdict = self._verdicts[track]
        # Lettered apart, so that a right-to-left name cannot draw the number into itself.
        number, name = (
            letter(t, self._font_size) for t in (f"#{track}", verdict.name or "Unknown")
        )
        gap = np.zeros((len(number), self._font_size // 3), np.uint8)
        ink = np.hstack([gap, number, gap, name, gap])[..., None] / 255
        return np.asarray(ink * INK + (1 - ink) * _colour(verdict), np.uint8)


def _colour(verdict: Verdict) -> Colour:
    if verdict.person_id is None:
        return UNKNOWN_COLOUR
    rgb = colorsys.hls_to_rgb(verdict.person_id * GOLDEN_ANGLE / 360 % 1, 0.68, 0.8)
    return tuple(round(255 * part) for part in reversed(rgb))

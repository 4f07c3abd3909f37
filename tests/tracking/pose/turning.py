"""The sample portraits, turned in depth as if they were painted on a head-shaped solid."""

from functools import cache

import cv2
import numpy as np

from tests.samples import scene
from tests.variants import encode

WIDTH, HEIGHT, SIZE = 320, 240, 100


def turned(name, yaw):
    """BGR. The real pose differs, by the portrait's own and by what a painting cannot show."""
    picture = scene((name, WIDTH / 2, HEIGHT / 2, SIZE), width=WIDTH, height=HEIGHT)
    down, across = np.indices((HEIGHT, WIDTH), np.float32)
    x, y = (across - WIDTH / 2) / SIZE, (down - HEIGHT / 2) / SIZE
    skull = 0.5 * np.sqrt(np.clip(1 - (x / 0.5) ** 2 - (y / 1.1) ** 2, 0, 1))
    nose = 0.2 * np.exp(-((x / 0.09) ** 2) - ((y - 0.1) / 0.16) ** 2)
    angle = np.radians(abs(yaw))
    # Toward the image's right, where nearer points hide those behind them; mirrored for the left.
    way = slice(None, None, -1 if yaw > 0 else 1)
    ahead = x[:, way] * way.step
    moved = ahead - (1 - np.cos(angle)) * ahead * skull[:, way] / 0.5
    moved = np.maximum.accumulate(moved + np.sin(angle) * (skull + nose)[:, way], axis=1)
    sources = [np.interp(x[0] * way.step, row, across[0, way]) for row in moved]
    return cv2.remap(picture, np.float32(sources), down, cv2.INTER_LINEAR)


def turn(name="collins", reach=65, frames=48):
    """From the front to the image's right, to its left, and back: what the guide asks for."""
    return [turned(name, -reach * np.sin(2 * np.pi * index / frames)) for index in range(frames)]


@cache
def turn_video(name="collins", reach=65, frames=48):
    return encode(turn(name, reach, frames))

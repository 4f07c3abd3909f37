"""Real faces for tests: two public-domain portraits, and the public data sets where present."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(
    not (SHARED / "data").is_dir(), reason="needs the public data sets and the neural models"
)

PORTRAITS = {name: ROOT / f"frontend/static/samples/{name}.jpg" for name in ("collins", "hopper")}
# Centre and size of each face, in its portrait's pixels.
FACES = {"collins": (226, 121, 98), "hopper": (262, 227, 197)}


@cache
def portrait(name):
    """BGR, and read-only because it is shared."""
    image = cv2.imread(str(PORTRAITS[name]))
    image.flags.writeable = False
    return image


@cache
def backdrop(width=640, height=480, seed=0):
    """A softly textured wall."""
    coarse = np.random.default_rng(seed).uniform(70, 180, (height // 40, width // 40, 3))
    return cv2.resize(coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def scene(*faces, width=640, height=480, seed=0):
    """Heads before a wall, as BGR, later ones in front.

    A face is (name, centre x, centre y, size in pixels), with an optional roll in degrees.
    """
    picture = backdrop(width, height, seed).copy()
    for name, x, y, size, *roll in faces:
        from_x, from_y, from_size = FACES[name]
        source = cv2.GaussianBlur(portrait(name), (0, 0), max(0.35 * from_size / size, 0.3))
        angle = roll[0] if roll else 0
        matrix = cv2.getRotationMatrix2D((from_x, from_y), -angle, size / from_size)
        matrix[:, 2] += (x - from_x, y - from_y)
        head = np.zeros((height, width), np.uint8)
        cv2.ellipse(head, ((x, y), (1.5 * size, 1.9 * size), angle), 255, -1)
        cv2.copyTo(cv2.warpAffine(source, matrix, (width, height)), head, picture)
    return picture

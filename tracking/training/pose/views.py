"""Random views of a head: as a tracker, a poor camera and an ordinary room would show it."""

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.geometry import warp_patch
from tracking.pose.estimator import PATCH
from tracking.pose.framing import BOX_HEIGHTS
from tracking.training.pose.heads import BOX_HEIGHT, SIZE, Head

SHIFT = 0.04
ZOOM = 0.06
LEAN = np.radians(3.5)
"""Standard deviations of a box's error: in its sides, in the log of its size, and in roll."""
SLIDE = 0.3
"""In profile, a box may slide this far from the nose toward the ear."""

_Y, _X = (np.indices((SIZE, SIZE), np.float32) + 0.5 - SIZE / 2) / BOX_HEIGHT


def plain_view(head: Head) -> Image:
    return warp_patch(head.picture, _warp(head.roll), PATCH)


def random_view(head: Head, random: np.random.Generator) -> Image:
    picture = head.picture.astype(np.float32)
    if random.random() < 0.6 and head.backdrop.any():
        picture += (_clutter(random) - picture) * (head.backdrop * np.float32(1 / 255))
    if random.random() < 0.15:
        _cover(picture, random)
    if random.random() < 0.6:
        picture = _relit(picture, random)
    if random.random() < 0.5:
        picture = _from_afar(picture, random)
    if random.random() < 0.15:
        picture = _cropped(picture, random)
    shift = random.normal(0, SHIFT, 2)
    if head.angles and abs(head.angles[0]) >= 75 and random.random() < 0.25:
        shift[0] += np.sign(head.angles[0]) * random.uniform(0, SLIDE)
    warp = _warp(head.roll + random.normal(0, LEAN), np.exp(random.normal(0, ZOOM)), *shift)
    return warp_patch(picture.clip(0, 255).astype(np.uint8), warp, PATCH)


def _warp(roll: float, zoom: float = 1.0, right: float = 0.0, down: float = 0.0) -> Floats:
    side = BOX_HEIGHT * BOX_HEIGHTS
    turn = side * zoom * np.exp(1j * roll)
    return np.array([turn.real, turn.imag, SIZE / 2 + right * side, SIZE / 2 + down * side])


def _blotches(random: np.random.Generator, most: int, interpolation: int) -> Floats:
    cells = random.random(random.integers(2, most, 2), np.float32)
    return np.asarray(cv2.resize(cells, (SIZE, SIZE), interpolation=interpolation), np.float32)


def _clutter(random: np.random.Generator) -> Floats:
    pattern = _blotches(random, 7, cv2.INTER_NEAREST) + _blotches(random, 20, cv2.INTER_LINEAR) - 1
    return (random.uniform(10, 220) + pattern * random.uniform(0, 110)).clip(0, 255)


def _cover(picture: Floats, random: np.random.Generator) -> None:
    """A hand, a cup or a microphone."""
    left, top = random.integers(5, SIZE - 15, 2)
    width, height = random.integers(8, 26, 2)
    area = np.s_[top : top + height, left : left + width]
    picture[area] = _clutter(random)[area]


def _relit(picture: Floats, random: np.random.Generator) -> Floats:
    direction = random.uniform(0, 2 * np.pi)
    along = _X * float(np.cos(direction)) + _Y * float(np.sin(direction)) + random.normal(0, 0.1)
    shade = np.tanh(along * random.uniform(2, 12)) * random.uniform(0, 0.7)
    light = np.exp(shade + (_blotches(random, 6, cv2.INTER_CUBIC) - 0.5) * random.uniform(0, 0.8))
    graded = (picture / 255) ** float(np.exp(random.normal(0, 0.3)))
    return np.asarray(graded * light * random.uniform(110, 270), np.float32)


def _from_afar(picture: Floats, random: np.random.Generator) -> Floats:
    """With a box that is down to 14 sharp pixels high, and with the sensor's noise."""
    side = round(SIZE * random.uniform(14, BOX_HEIGHT) / BOX_HEIGHT)
    small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    noise = random.standard_normal((side, side), np.float32) * random.uniform(0, 4)
    return np.asarray(cv2.resize(small + noise, (SIZE, SIZE)), np.float32)


def _cropped(picture: Floats, random: np.random.Generator) -> Floats:
    """At the frame's edge, where sampling repeats the last pixels."""
    top, bottom, left, right = random.integers(0, (21, 21, 27, 27)).tolist()
    kept = picture[top : SIZE - bottom, left : SIZE - right]
    padded = cv2.copyMakeBorder(kept, top, bottom, left, right, cv2.BORDER_REPLICATE)
    return np.asarray(padded, np.float32)

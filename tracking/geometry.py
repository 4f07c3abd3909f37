"""Boxes, landmarks and similarity warps, in batches.

Pixel (i, j) covers [i, i + 1) x [j, j + 1), so coordinates scale exactly between pyramid levels.

boxes      (n, 4)     x, y, width, height
landmarks  (n, 5, 2)  the eye on the image's left, the other eye, the nose, the mouth's corners
warps      (n, 4)     a, b, x, y: takes (u, v) in the unit square around the origin to the pixel
                      (a u - b v + x, b u + a v + y); a = s cos(roll) and b = s sin(roll)
"""

import math

import cv2
import numpy as np

from tracking.arrays import Floats, Image

CROP_SIZE = 112
# Where SFace expects the landmarks. The square that they define is "the face's frame" everywhere.
FACE_TEMPLATE = (
    np.array(
        [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]], np.float32
    )
    + 0.5
) / CROP_SIZE - 0.5
_TEMPLATE_FIT = np.linalg.pinv(
    np.array([row for u, v in FACE_TEMPLATE for row in ([u, -v, 1, 0], [v, u, 0, 1])])
).T


def centres(boxes: Floats) -> Floats:
    return boxes[..., :2] + boxes[..., 2:] / 2


def sizes(boxes: Floats) -> Floats:
    """The side of the square with each box's area."""
    return np.sqrt(boxes[..., 2] * boxes[..., 3])


def intersections(first: Floats, second: Floats) -> Floats:
    """The area that each of n boxes shares with each of m boxes, (n, m)."""
    a, b = first[:, None], second[None]
    low = np.maximum(a[..., :2], b[..., :2])
    high = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    sides = np.maximum(high - low, 0)
    return np.asarray(sides[..., 0] * sides[..., 1])


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, (n, m)."""
    shared = intersections(first, second)
    return shared / (sizes(first)[:, None] ** 2 + sizes(second) ** 2 - shared)


def warps_from_landmarks(landmarks: Floats) -> Floats:
    """The least-squares warps that take `FACE_TEMPLATE` onto the landmarks."""
    warps: Floats = landmarks.reshape(*landmarks.shape[:-2], 10) @ _TEMPLATE_FIT
    return warps.astype(np.float32, copy=False)


def scales(warps: Floats) -> Floats:
    """The side, in pixels, of each warp's square."""
    return np.hypot(warps[..., 0], warps[..., 1])


def rolls(warps: Floats) -> Floats:
    """Degrees, positive clockwise."""
    return np.degrees(np.arctan2(warps[..., 1], warps[..., 0]))


def turned(landmarks: Floats, degrees: Floats | float) -> Floats:
    """Each face's landmarks, rolled clockwise about their middle."""
    points = landmarks.astype(np.float32).view(np.complex64)
    middle = points.sum(axis=-2, keepdims=True) / points.shape[-2]
    turn = np.exp(1j * np.radians(degrees))[..., None, None]
    return np.asarray((points - middle) * turn + middle, np.complex64).view(np.float32)


def warp_patch(image: Image, warp: Floats, size: int, reduction: int = 1) -> Image:
    """Sample the warp's square bilinearly, from an image that is `reduction` times too small."""
    a, b, x, y = (value / reduction for value in warp.tolist())
    first = 0.5 / size - 0.5
    matrix = np.array(
        [
            [a / size, -b / size, x + (a - b) * first - 0.5],
            [b / size, a / size, y + (a + b) * first - 0.5],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(image, matrix, (size, size), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(patch, np.uint8)


def crop_face(image: Image, warp: Floats, size: int = CROP_SIZE) -> Image:
    """The warp's square as a picture. A large face is averaged down first, against aliasing."""
    a, b, x, y = warp.tolist()
    halvings = int(math.hypot(a, b) / size).bit_length() - 1
    if halvings < 1:
        return warp_patch(image, warp, size)
    reach = (abs(a) + abs(b)) / 2 + (2 << halvings)
    left = min(max(int(x - reach), 0), image.shape[1] - 1)
    top = min(max(int(y - reach), 0), image.shape[0] - 1)
    around = image[top : max(int(y + reach), top + 1), left : max(int(x + reach), left + 1)]
    for _ in range(halvings):
        around = shrink(around, 2)
    return warp_patch(around, np.array([a, b, x - left, y - top]), size, 1 << halvings)


def shrink(image: Image, factor: int) -> Image:
    """The mean of each whole factor x factor block."""
    height, width = max(image.shape[0] // factor, 1), max(image.shape[1] // factor, 1)
    whole = image[: height * factor, : width * factor]
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), np.uint8)

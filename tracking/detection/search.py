"""Scanning a detector over a pyramid, in a whole frame or in a part of it."""

import cmath
import math

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.detection.detector import NO_FACES, Detections, Detector
from tracking.frames import Frame
from tracking.geometry import (
    centres,
    crop_face,
    intersections,
    overlaps,
    rolls,
    sizes,
    warps_from_landmarks,
)

# A thorough search looks at no more than this many pixels, at its finest level.
THOROUGH_PIXELS = 2_000_000
MOST_SECOND_LOOKS = 200
WINDOW_STEP = 16
LARGEST_IN_WINDOW = 0.68


def scan(
    detector: Detector,
    frame: Frame,
    smallest: float,
    min_score: float,
    region: Floats | None = None,
    largest: float = math.inf,
) -> Detections:
    """The faces between `smallest` and `largest` pixels in size, merged, in the frame's pixels."""
    x, y, width, height = (0, 0, frame.width, frame.height) if region is None else region.tolist()
    right, bottom = min(x + width, frame.width), min(y + height, frame.height)
    edges = max(x, 0), max(y, 0), max(right, 0), max(bottom, 0)
    low, high = detector.face_sizes
    largest, step = min(largest, max(width, height)), smallest / low
    found = []
    while True:
        halvings = max(int(step).bit_length() - 1, 0)
        left, top, right, bottom = (int(edge) >> halvings for edge in edges)
        image, scale = frame.level(halvings)[top:bottom, left:right], 1 << halvings
        if image.size:
            seen = resized(image, scale / step)
            if len(faces := detector.detect(seen, min_score)):
                enlargement = scale * image.shape[1] / seen.shape[1]
                found.append(faces.placed(enlargement, scale * left, scale * top))
        if high * step >= largest:
            return Detections.joined(found).merged()
        step = min(step * high / low, max(largest / high, 2 * step))


def scan_thoroughly(detector: Detector, frame: Frame) -> Detections:
    """Every sure face of a picture: from the smallest that can be told to one that fills it."""
    low, high = detector.face_sizes
    if min(frame.width, frame.height) < low:
        return NO_FACES
    smallest = low * max(1.0, math.sqrt(frame.width * frame.height / THOROUGH_PIXELS))
    inside = _confirmed(detector, frame, scan(detector, frame, smallest, detector.hint_score))

    # A face is not found without some surroundings, so give the picture a margin.
    small = resized(frame.luma, min(high, 4 * low) / min(frame.width, frame.height))
    margin = min(small.shape[:2]) // 3
    padded = cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
    step = frame.width / small.shape[1]
    filling = detector.detect(np.asarray(padded, np.uint8), detector.birth_score).merged()
    filling = filling.placed(step, -margin * step, -margin * step)
    missed = ~intersections(filling.boxes, inside.boxes).any(axis=1)
    large = sizes(filling.boxes) > 0.6 * min(frame.width, frame.height)
    return Detections.joined([inside, filling[missed & large]])


def _confirmed(detector: Detector, frame: Frame, found: Detections) -> Detections:
    """The doubtful faces get a closer look, and the mean of both scores decides."""
    scores = found.scores.copy()
    for index in np.flatnonzero(scores < (1 + detector.birth_score) / 2)[:MOST_SECOND_LOOKS]:
        box, zoom = found.boxes[index], _closest_zoom(detector)
        closer = scan_around(detector, frame, box, 0.5, detector.hint_score, zoom=zoom)
        scores[index] = (scores[index] + closer.scores.max(initial=0)) / 2
    return Detections(found.boxes, found.landmarks, scores)[scores > detector.lone_score]


def _closest_zoom(detector: Detector) -> float:
    low, high = detector.face_sizes
    return min(0.7 * high / low, 4)


def scan_around(
    detector: Detector,
    frame: Frame,
    box: Floats,
    reach: float,
    min_score: float,
    roll: float = 0.0,
    zoom: float = 2.0,
) -> Detections:
    """Faces of about the box's size, centred within `reach` times that size of the box's centre.

    The detector sees such a face at `zoom` times the smallest size that it finds, and turned
    back by `roll` degrees: a leaning head is found as well as an upright one.
    """
    x, y, width, height = box.tolist()
    size, centre = math.sqrt(width * height), complex(x + width / 2, y + height / 2)
    seen_size = zoom * detector.face_sizes[0]
    side = WINDOW_STEP * round(seen_size * (1 + 2 * reach) / WINDOW_STEP)
    turn = cmath.rect(size / seen_size, math.radians(roll))
    warp = np.array([turn.real * side, turn.imag * side, centre.real, centre.imag])
    found = detector.detect(frame.patch(warp, side), min_score)
    if not len(found):
        return found
    near = np.abs(centres(found.boxes) - side / 2).max(axis=1) < reach * seen_size
    # A window with nothing around it can itself pass for a large face.
    near &= sizes(found.boxes) < LARGEST_IN_WINDOW * side
    corner = centre - turn * complex(side, side) / 2
    return found[near].merged().placed(turn, corner.real, corner.imag)


def embedding_crop(detector: Detector, frame: Frame, box: Floats, landmarks: Floats) -> Image:
    """The face as an embedder takes it. A closer look first makes the landmarks more exact."""
    roll, zoom = float(rolls(warps_from_landmarks(landmarks))), _closest_zoom(detector)
    closer = scan_around(detector, frame, box, 0.5, detector.weak_score, roll, zoom)
    agreement = overlaps(box[None], closer.boxes)[0]
    if (agreement > 0.5).any():
        landmarks = closer.landmarks[agreement.argmax()]
    return crop_face(frame.bgr, warps_from_landmarks(landmarks))


def resized(image: Image, factor: float) -> Image:
    """Halving first is as clean as area interpolation, and much faster at uneven factors."""
    height, width = (max(round(side * factor), 1) for side in image.shape[:2])
    while image.shape[1] > 2 * width and image.shape[0] > 2 * height:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)), np.uint8)
    return np.asarray(cv2.resize(image, (width, height)), np.uint8)

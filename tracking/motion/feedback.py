"""The loop's way back: faces steer their bodies, keep them alive, and split them."""

import math

import numpy as np

from tracking.arrays import Floats
from tracking.motion.tracks import Extent, Tracks

SPLIT_SECONDS = 0.5
HEAD_PER_FACE = 1.35
# For x, y, width and height, in units of the face's size.
SPEED_VARIANCE = np.array([0.15, 0.15, np.inf, np.inf]) ** 2
PLACE_VARIANCE = np.array([0.7, np.inf, np.inf, np.inf]) ** 2


def take_in_faces(tracks: Tracks, faces: dict[int, Extent]) -> None:
    """Give each face to a body, steer the bodies by them, and split those with two heads."""
    extents = tracks.extents(tracks.time).tolist()
    owned: dict[int, list[int]] = {}
    for number, face in faces.items():
        if (index := _body_of(tracks, number, face, extents)) is not None:
            owned.setdefault(index, []).append(number)
    # A face gives its body's velocity, and roughly its x. Where on the body it sits is not known.
    places, velocities = np.zeros((2, len(extents), 4))
    variances = np.full((len(extents), 1), np.inf)
    for index, track in enumerate(tracks.all):
        numbers = sorted(owned.get(index, []), key=lambda number: number not in track.faces[:1])
        if numbers and numbers[:1] == track.faces[:1] and tracks.time > track.face_seen:
            x, y, width, height = faces[numbers[0]]
            velocity = (complex(x, y) - track.face_place) / (tracks.time - track.face_seen)
            places[index, 0], velocities[index, :2] = x, (velocity.real, velocity.imag)
            variances[index] = width * height
        track.faces = numbers
        two_heads = len(numbers) > 1
        track.two_heads_since = min(track.two_heads_since, tracks.time) if two_heads else math.inf
    if not owned:
        return
    steered = tracks.filter.corrected_velocity(velocities, SPEED_VARIANCE * variances)
    tracks.filter = steered.corrected(places, PLACE_VARIANCE * variances)
    for index in owned:
        track = tracks.all[index]
        if tracks.time - track.two_heads_since >= SPLIT_SECONDS:
            _split(tracks, index, faces)
        _pin(tracks, index, faces[track.faces[0]])


def _body_of(tracks: Tracks, number: int, face: Extent, extents: list[Extent]) -> int | None:
    """The body that already has this face, or else the one whose head is nearest to it."""
    x, y, width, height = face
    candidates = []
    for index, (track, body) in enumerate(zip(tracks.all, extents, strict=True)):
        known, offset = number in track.faces, complex(x - body[0], y - body[1])
        slack = 2 if known else 0.5
        inside = (
            2 * abs(offset.real) < body[2] + slack * width
            and 2 * abs(offset.imag) < body[3] + slack * height
        )
        if inside and (known or body[2] * body[3] > 0.3 * width * height):
            distance = abs(offset - track.head) / height + 2 * bool(track.faces)
            candidates.append((track.faces[:1] != [number], distance, index))
    return min(candidates)[2] if candidates else None


def _pin(tracks: Tracks, index: int, face: Extent) -> None:
    """Put the head on the face, and stretch the body to hold it."""
    track, (x, y, width, height) = tracks.all[index], face
    track.confirmed, track.face_seen, track.face_place = True, tracks.time, complex(x, y)
    track.head_size = HEAD_PER_FACE * math.sqrt(width * height)
    body_x, body_y, body_width, body_height = tracks.filter.position[index].tolist()
    body_x, body_width = _spanning(body_x, body_width, x, track.head_size)
    body_y, body_height = _spanning(body_y, body_height, y, track.head_size)
    tracks.filter.position[index] = body_x, body_y, body_width, body_height
    track.head = complex(x - body_x, y - body_y)


def _split(tracks: Tracks, index: int, faces: dict[int, Extent]) -> None:
    """A column of the body under each face. The first face keeps the body's number."""
    track = tracks.all[index]
    _, body_y, body_width, body_height = tracks.filter.position[index].tolist()
    first, *others = track.faces

    def column(number: int) -> Floats:
        x, y, width, height = faces[number]
        top = y - 0.7 * height
        length = min(max(body_y + body_height / 2 - top, height), 9 * height)
        return np.array([x, top + length / 2, min(body_width / 2, 3 * width), length])

    tracks.filter.position[index] = column(first)
    track.faces, track.two_heads_since = [first], math.inf
    for number in others:
        tracks.add(column(number), 0j, 0).faces = [number]
        tracks.filter.velocity[-1] = tracks.filter.velocity[index]
        _pin(tracks, len(tracks.all) - 1, faces[number])


def _spanning(centre: float, side: float, other: float, other_side: float) -> tuple[float, float]:
    low = min(centre - side / 2, other - other_side / 2)
    high = max(centre + side / 2, other + other_side / 2)
    return (low + high) / 2, high - low

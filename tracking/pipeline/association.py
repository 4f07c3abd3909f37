"""Which detection belongs to which track, and which track lies behind which."""

import math
from collections.abc import Sequence

from tracking.detection.detector import Detections
from tracking.pipeline.track import GOOD_FIT, Track, centre_of
from tracking.results import Box

LARGEST_GROWTH = math.log(1.7)
WEAK_OFFSET = 0.5
ADRIFT_S, ADRIFT_SCORE = 0.8, 0.1
DOUBT_COST = 4.0
COVERED, TOUCHING = 0.6, 0.25


def associate(
    tracks: Sequence[Track], found: Detections, sure_score: float, now: float
) -> list[tuple[int, int]]:
    """Pairs of a track's index and a detection's. The closest pairs are settled first."""
    detections = zip(found.boxes.tolist(), found.scores.tolist(), strict=True)
    candidates = [
        (cost, row, column)
        for column, (box, score) in enumerate(detections)
        for row, track in enumerate(tracks)
        if (cost := _cost(track, Box(*box), score, score >= sure_score, now)) < math.inf
    ]
    pairs: dict[int, int] = {}
    for _, row, column in sorted(candidates):
        if row not in pairs and column not in pairs.values():
            pairs[row] = column
    return list(pairs.items())


def _cost(track: Track, box: Box, score: float, sure: bool, now: float) -> float:
    """Offsets are in face sizes."""
    hidden_for = now - track.last_seen
    offset = abs(centre_of(box) - track.centre) / track.size
    growth = abs(math.log(math.sqrt(box.w * box.h) / track.size))
    # A track that is held only weakly may have slid off its face, patch and all.
    adrift = sure and (now - track.last_sure > ADRIFT_S or score > track.score + ADRIFT_SCORE)
    if track.visible:
        reach, unsteadiness = (
            0.5 if track.fit >= GOOD_FIT and not adrift else 1.0,
            0.5 * (1 - track.fit),
        )
    else:
        reach, unsteadiness = min(0.8 + 1.5 * hidden_for, 1.6), 0.6 + 0.2 * min(hidden_for, 3)
        if track.head is not None:
            offset = min(offset, 0.3 + abs(centre_of(box) - track.head) / track.size)
    if offset > (reach if sure else WEAK_OFFSET) or growth > LARGEST_GROWTH * (
        1.5 if adrift else 1
    ):
        return math.inf
    return offset + growth + unsteadiness + DOUBT_COST * (1 - score)


def cover(front: Box, behind: Box) -> float:
    """The share of one box that lies under another."""
    width = min(front.x + front.w, behind.x + behind.w) - max(front.x, behind.x)
    height = min(front.y + front.h, behind.y + behind.h) - max(front.y, behind.y)
    return max(width, 0) * max(height, 0) / (behind.w * behind.h)


def mark_covered(tracks: Sequence[Track], now: float) -> set[Track]:
    """Set each track's `covered`. Returns those whose face touches another's."""
    touching = set()
    # The face that was confirmed last is the one in front.
    front_first = sorted(tracks, key=lambda track: (-track.last_detected, -track.fit))
    in_front: list[tuple[Track, Box]] = []
    for track in front_first:
        box = track.box
        track.covered = False
        for other, other_box in in_front:
            share = cover(other_box, box)
            track.covered |= share > COVERED and track.last_detected < now
            if share > TOUCHING and track.visible:
                touching |= {track, other}
        if track.visible and not track.covered:
            in_front.append((track, box))
    return touching

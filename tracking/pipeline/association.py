"""Which detection belongs to which track."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from tracking.detection.detector import Detections
from tracking.pipeline.track import Track

WIDEST_REACH = 1.0
LARGEST_GROWTH = math.log(1.7)
WEAK_RETURN_S = 0.5
FORBIDDEN = 1e3


def reach(track: Track, now: float) -> float:
    """How far from where it is expected the face may be, in face sizes."""
    if track.visible and track.fit > 0.6:
        return 0.5
    return min(0.7 + now - track.last_seen, WIDEST_REACH)


def associate(
    tracks: Sequence[Track], found: Detections, sure_score: float, now: float
) -> list[tuple[int, int]]:
    """Pairs of a track's index and a detection's."""
    costs = np.full((len(tracks), len(found)), FORBIDDEN)
    for column, ((x, y, width, height), score) in enumerate(
        zip(found.boxes.tolist(), found.scores.tolist(), strict=True)
    ):
        centre, size = complex(x + width / 2, y + height / 2), math.sqrt(width * height)
        for row, track in enumerate(tracks):
            hidden_for = now - track.last_seen
            offset = abs(centre - track.centre) / track.size
            growth = abs(math.log(size / track.size))
            if offset > reach(track, now) or growth > LARGEST_GROWTH:
                continue
            if score >= sure_score or hidden_for < WEAK_RETURN_S or offset < 0.4:
                unsteadiness = 0.5 * (1 - track.fit) if track.visible else 0.5 + 0.2 * hidden_for
                costs[row, column] = offset + growth + unsteadiness
    rows, columns = linear_sum_assignment(costs)
    return [(int(r), int(c)) for r, c in zip(rows, columns, strict=True) if costs[r, c] < FORBIDDEN]

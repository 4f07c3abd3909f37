"""Where the detector looks in each frame."""

import math
from collections.abc import Sequence

import numpy as np

from tracking.detection.detector import Detections, Detector
from tracking.detection.search import leaning, scan, scan_around, scan_thoroughly
from tracking.frames import Frame
from tracking.geometry import intersections, sizes
from tracking.pipeline.association import reach
from tracking.pipeline.track import Track

SWEEP_EVERY_S = 0.2
SMALLEST_SWEPT = 32


class Lookout:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._last_sweep = -math.inf

    def search(self, frame: Frame, tracks: Sequence[Track], fresh_view: bool) -> Detections:
        detector, now = self._detector, frame.time
        found = []
        for track in tracks:
            if track.check_is_due(now):
                track.last_checked = now
                box = np.array(track.box)
                found.append(
                    scan_around(
                        detector,
                        frame,
                        box,
                        reach(track, now),
                        detector.weak_score,
                        leaning(track.pose.roll),
                    )
                )
        if fresh_view:
            self._last_sweep = now
            found.append(scan_thoroughly(detector, frame))
        elif now - self._last_sweep >= SWEEP_EVERY_S:
            self._last_sweep = now
            hints = scan(detector, frame, SMALLEST_SWEPT, detector.weak_score)
            known = np.reshape([track.box for track in tracks if track.visible], (-1, 4))
            covered = intersections(hints.boxes, known).max(axis=1, initial=0)
            for box in hints.boxes[covered < 0.5 * sizes(hints.boxes) ** 2]:
                found.append(scan_around(detector, frame, box, 0.5, detector.sure_score))
        return Detections.joined(found).merged()

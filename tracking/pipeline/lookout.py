"""Where the detector looks in each frame.

Small windows confirm the tracks. Coarse scans of whatever moves, and now and then of the whole
frame, only give hints, which a window of their own has to confirm.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from tracking.detection.detector import NO_FACES, Detections, Detector
from tracking.detection.search import scan, scan_around, scan_thoroughly
from tracking.frames import Frame
from tracking.motion.bodies import Attention, Motion
from tracking.pipeline.association import cover
from tracking.pipeline.track import EARLY, GOOD_FIT, Track
from tracking.results import Box

SWEEP_EVERY_S = 2.0
PICKUP_S = 0.41
"""Whatever moves is scanned at least this often, so that no new face waits longer."""
COARSE_SWEEP = 1.4
"""While the camera moves, every other sweep leaves out the smallest faces, at half the cost."""
HINT_REDUCTION = 1.25
"""A hint needs fewer pixels than a sure detection."""
NEIGHBOUR_RATIO = 2.0
WINDOW_ZOOM = 3.0
"""In a smaller window YuNet overrates a face's size, and a track would grow at every check."""
OTHER_ROLLS = (0.0, 25.0, -25.0)
"""Tried in turn on a face that is hard to find, whose roll is then uncertain too."""


class Lookout:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._last_sweep = self._last_scan = self._last_chance = -math.inf
        self._swept_finely = False

    def survey(self, frame: Frame) -> Detections:
        """Every face of a view that was not seen before."""
        self._last_sweep = self._last_scan = self._last_chance = frame.time
        return scan_thoroughly(self._detector, frame)

    def search(
        self, frame: Frame, tracks: Sequence[Track], motion: Motion, face_sizes: Mapping[int, float]
    ) -> Detections:
        """`face_sizes` has the smallest face that shows on each body, by the body's number."""
        now, hints = frame.time, self._hints(frame, motion, face_sizes)
        # The network's second pass in a frame is several times faster than its first.
        share = EARLY if self._last_scan == now else 1.0
        found = [self._check(frame, track) for track in tracks if track.check_is_due(now, share)]
        if len(hints):
            known = [track.box for track in tracks if track.visible and track.fit >= GOOD_FIT]
            known += [Box(*box) for part in found for box in part.boxes.tolist()]
            birth_score = self._detector.birth_score
            found += [
                scan_around(self._detector, frame, box, 0.5, birth_score, zoom=WINDOW_ZOOM)
                for box in hints.boxes
                if all(cover(other, Box(*box.tolist())) < 0.5 for other in known)
            ]
        return Detections.joined([part for part in found if len(part)]).merged()

    def _check(self, frame: Frame, track: Track) -> Detections:
        detector, box = self._detector, np.array(track.box)
        roll = track.pose.roll + OTHER_ROLLS[max(track.unsure_checks - 1, 0) % len(OTHER_ROLLS)]
        found = scan_around(detector, frame, box, 0.5, detector.weak_score, roll, WINDOW_ZOOM)
        track.last_checked = frame.time
        sure = found.scores.max(initial=0) >= detector.sure_score
        track.unsure_checks = 0 if sure else track.unsure_checks + 1
        return found

    def _hints(self, frame: Frame, motion: Motion, face_sizes: Mapping[int, float]) -> Detections:
        now, detector = frame.time, self._detector
        # Faces that are small in the frame are looked for, down to what can be detected at all.
        smallest = HINT_REDUCTION * max(
            detector.face_sizes[0], min(frame.height / 19, 26), frame.width / 100
        )
        if not motion.sampled:
            return NO_FACES
        next_chance, self._last_chance = 2 * now - self._last_chance, now
        if next_chance - self._last_scan <= PICKUP_S:
            return NO_FACES
        if motion.unsteady or now - self._last_sweep >= SWEEP_EVERY_S:
            self._last_sweep = self._last_scan = now
            self._swept_finely = not (motion.unsteady and self._swept_finely)
            size = smallest * (1 if self._swept_finely else COARSE_SWEEP)
            return scan(detector, frame, size, detector.hint_score)
        places = [place for place in motion.attention if place.largest >= smallest / 2]
        if not places:
            return NO_FACES
        self._last_scan = now
        found = [
            scan(detector, frame, size, detector.hint_score, np.array(place.region), place.largest)
            for place, size in _fewest_scans(places, smallest, face_sizes)
        ]
        return Detections.joined(found).merged()


def _fewest_scans(
    places: list[Attention], smallest: float, face_sizes: Mapping[int, float]
) -> list[tuple[Attention, float]]:
    """Each place with the smallest face to scan it for; or their union, if that is cheaper."""
    separate = []
    for place in places:
        # Whoever is merged with a known face's body stands at about the same distance.
        beside_a_face = face_sizes.get(place.body or 0, 0) / NEIGHBOUR_RATIO
        separate.append((place, max(HINT_REDUCTION * place.smallest, beside_a_face, smallest)))
    left, top = min(p.region.x for p in places), min(p.region.y for p in places)
    right = max(p.region.x + p.region.w for p in places)
    bottom = max(p.region.y + p.region.h for p in places)
    union = Attention(
        Box(left, top, right - left, bottom - top), 0, max(p.largest for p in places), False
    )
    together = [(union, min(size for _, size in separate))]

    def cost(scans: list[tuple[Attention, float]]) -> float:
        """In areas of the smallest face. Starting a scan costs about as much as a hundred."""
        return sum(100 + place.region.w * place.region.h / size**2 for place, size in scans)

    return min(separate, together, key=cost)

"""A stream's tracks on the server's clock, which is the one that sightings use."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field

from tracking.arrays import Image
from tracking.results import FrameResult, Split, TrackSummary, Verdict


@dataclass(frozen=True, slots=True)
class TrackReport:
    key: uuid.UUID
    """Unlike a track's number, never used again."""
    camera: int
    track: int
    first_seen: float
    last_seen: float
    verdict: Verdict
    ever_named: frozenset[int]
    """Everyone it has been taken for. If one of them is erased, its thumbnail must go too."""
    thumbnail: Image
    has_ended: bool


@dataclass(slots=True)
class _Notes:
    first_seen: float
    last_seen: float
    ever_named: set[int] = field(default_factory=set)
    key: uuid.UUID = field(default_factory=uuid.uuid4)


class TrackLog:
    def __init__(self, camera: int) -> None:
        self._camera = camera
        self._notes: dict[int, _Notes] = {}
        self._last_received = 0.0

    def note(self, result: FrameResult, received: float) -> list[TrackReport]:
        """Take in a frame that came at `received`, and report the tracks that it ended."""
        self._last_received = received
        for split in result.splits:
            self._split(split, received - (result.time - split.since), received)
        for face in result.faces:
            notes = self._notes.get(face.track)
            if notes is None:
                notes = self._notes[face.track] = _Notes(received, received)
            notes.last_seen = max(received, notes.first_seen)
            if face.verdict.person_id is not None:
                notes.ever_named.add(face.verdict.person_id)
        return self.report(result.ended, have_ended=True)

    def close(self, last_result: FrameResult) -> list[TrackReport]:
        return self.note(last_result, self._last_received)

    def report(self, tracks: Iterable[TrackSummary], *, have_ended: bool) -> list[TrackReport]:
        reports = []
        for track in tracks:
            if notes := self._notes.get(track.track):
                reports.append(self._report(track, notes, have_ended))
                if have_ended:
                    del self._notes[track.track]
        return reports

    def _split(self, split: Split, moment: float, received: float) -> None:
        if notes := self._notes.get(split.track):
            # The camera's clock may have jumped since, so the moment is only trusted this far.
            moment = min(max(moment, notes.first_seen), received)
            notes.last_seen = min(notes.last_seen, moment)
            self._notes[split.successor] = _Notes(moment, received)

    def _report(self, track: TrackSummary, notes: _Notes, has_ended: bool) -> TrackReport:
        if track.verdict.person_id is not None:
            notes.ever_named.add(track.verdict.person_id)
        return TrackReport(
            notes.key,
            self._camera,
            track.track,
            notes.first_seen,
            notes.last_seen,
            track.verdict,
            frozenset(notes.ever_named),
            track.thumbnail,
            has_ended,
        )

"""The numbers that tracks are reported under, and the names that go with them."""

import itertools
from collections import deque
from dataclasses import dataclass, field

from tracking.arrays import Image
from tracking.identity.gallery import Gallery
from tracking.pipeline.identity import Handover, Identity
from tracking.pipeline.track import Track
from tracking.results import UNKNOWN, Face, Pose, Split, TrackSummary, Verdict

HISTORY_EVERY_S, HISTORY_LENGTH = 0.1, 600


@dataclass(eq=False)
class Subject:
    """A track, the number that it is reported under, and who it shows."""

    number: int
    since: float
    track: Track
    identity: Identity
    outranked: bool = False
    before_evidence: TrackSummary | None = None
    """The track up to the break where its evidence starts, if there was one."""
    history: deque[tuple[float, Verdict, Pose]] = field(
        default_factory=lambda: deque(maxlen=HISTORY_LENGTH)
    )


class Roster:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self.subjects: list[Subject] = []
        self._numbers = itertools.count(1)
        self._ended: list[TrackSummary] = []
        self._splits: list[Split] = []

    def admit(self, track: Track, identity: Identity) -> None:
        self.subjects.append(Subject(next(self._numbers), track.first_seen, track, identity))

    def hand_over(self, subject: Subject, handover: Handover) -> None:
        """If the person has changed, end their track at the break, and go on under a new number."""
        doubt, best = subject.identity.doubt, subject.identity.best
        assert doubt is not None and doubt.thumbnail is not None and best is not None
        if handover.probably_same:
            subject.before_evidence = self._nameless(subject, doubt.latest, best.thumbnail)
        else:
            self._keep_name_to_evidence(subject)
            self._split(subject, doubt.since, self.summary(subject, doubt.since))
            if doubt.latest > doubt.since:
                # Between two breaks it may have been either of them.
                between = self._nameless(subject, doubt.latest, doubt.thumbnail)
                self._split(subject, doubt.latest, between)
            subject.history.clear()
        subject.identity, subject.outranked = handover.successor, False

    def dismiss(self, subject: Subject) -> None:
        self.subjects.remove(subject)
        subject.identity.conclude(self.gallery)
        self._keep_name_to_evidence(subject)
        last_seen, doubt = subject.track.last_seen, subject.identity.doubt
        summary = self.summary(subject, last_seen)
        if (
            summary.verdict.name
            and subject.identity.suspect
            and doubt
            and doubt.thumbnail is not None
        ):
            # The doubt was never cleared, so the name must not cover the frames after it.
            self._split(subject, doubt.since, self.summary(subject, doubt.since))
            summary = self._nameless(subject, last_seen, doubt.thumbnail)
        self._ended.append(summary)

    def summary(self, subject: Subject, last_seen: float) -> TrackSummary:
        best = subject.identity.best
        assert best is not None
        verdict = UNKNOWN if subject.outranked else subject.identity.verdict(self.gallery)
        return TrackSummary(subject.number, subject.since, last_seen, verdict, best.thumbnail)

    def faces(self, now: float) -> list[Face]:
        for subject in self.subjects:
            self._keep_name_to_evidence(subject)
        shown = [subject for subject in self.subjects if subject.track.visible]
        faces = []
        for subject, verdict in zip(shown, self._exclusive_verdicts(shown), strict=True):
            track, history = subject.track, subject.history
            faces.append(Face(subject.number, track.box, track.landmarks, track.pose, verdict))
            if not history or now - history[-1][0] >= HISTORY_EVERY_S:
                history.append((now, verdict, track.pose))
        return faces

    def take_events(self) -> tuple[list[TrackSummary], list[Split]]:
        """The tracks that ended, and the splits, since the last call."""
        events = self._ended, self._splits
        self._ended, self._splits = [], []
        return events

    def _keep_name_to_evidence(self, subject: Subject) -> None:
        """Once a track has a name, what came before its evidence becomes a track of its own."""
        before = subject.before_evidence
        if before and subject.identity.verdict(self.gallery).person_id is not None:
            self._split(subject, before.last_seen, before)

    def _split(self, subject: Subject, since: float, before: TrackSummary) -> None:
        self._ended.append(before)
        subject.number, subject.since, subject.before_evidence = next(self._numbers), since, None
        self._splits.append(Split(before.track, subject.number, since))

    def _nameless(self, subject: Subject, last_seen: float, thumbnail: Image) -> TrackSummary:
        return TrackSummary(subject.number, subject.since, last_seen, UNKNOWN, thumbnail)

    def _exclusive_verdicts(self, shown: list[Subject]) -> list[Verdict]:
        """One person is on one face: the surer track, or else the older, keeps the name."""
        verdicts = [subject.identity.shown(self.gallery) for subject in shown]
        taken = set()
        for index in sorted(range(len(shown)), key=lambda index: -verdicts[index].confidence):
            if (person_id := verdicts[index].person_id) is not None:
                shown[index].outranked = person_id in taken
                taken.add(person_id)
                if shown[index].outranked:
                    verdicts[index] = UNKNOWN
        return verdicts

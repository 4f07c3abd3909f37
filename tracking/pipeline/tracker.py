"""The tracks of one camera or video, from birth to expiry."""

import itertools
from collections import deque
from concurrent.futures import Executor
from dataclasses import dataclass, field

import numpy as np

from tracking.arrays import Image
from tracking.detection.detector import Detections
from tracking.engines import Engine
from tracking.frames import Frame
from tracking.geometry import intersections, sizes, warps_from_landmarks
from tracking.identity.gallery import Gallery
from tracking.pipeline.association import associate
from tracking.pipeline.batch import update_together
from tracking.pipeline.identity import Break, Identity
from tracking.pipeline.lookout import Lookout
from tracking.pipeline.track import Track
from tracking.results import (
    UNKNOWN,
    Face,
    FrameResult,
    Pose,
    Split,
    TrackDetail,
    TrackSummary,
    Verdict,
)
from tracking.views import look_at

MOST_FACES = 200
LONGEST_PAUSE_S = 5.0
HIDDEN_S = 1.5
GAP_S = 0.25
HISTORY_EVERY_S, HISTORY_LENGTH = 0.1, 600


@dataclass(frozen=True)
class Loop:
    """The two halves of the closed loop, which the benchmark switches off in turn."""

    motion: bool = True
    face_feedback: bool = True


@dataclass(eq=False)
class Subject:
    """A track, the number that it is reported under, and who it shows."""

    number: int
    since: float
    track: Track
    identity: Identity
    outranked: bool = False
    history: deque[tuple[float, Verdict, Pose]] = field(
        default_factory=lambda: deque(maxlen=HISTORY_LENGTH)
    )


class Tracker:
    def __init__(
        self,
        engine: Engine,
        gallery: Gallery,
        embed_on: Executor | None = None,
        loop: Loop | None = None,
    ) -> None:
        """With `embed_on`, frames never wait for the embedder, and names come a frame later."""
        self.engine = engine
        self.gallery = gallery
        self._embed_on = embed_on
        self._loop = loop or Loop()
        self._numbers = itertools.count(1)
        self._subjects: list[Subject] = []
        self._ended: list[TrackSummary] = []
        self._splits: list[Split] = []
        self._frame: Frame | None = None
        self._fresh_view = True
        self._lookout = Lookout(engine.detector)

    @property
    def gallery(self) -> Gallery:
        return self._gallery

    @gallery.setter
    def gallery(self, gallery: Gallery) -> None:
        if gallery.stamp != self.engine.stamp:
            raise ValueError(f"A gallery of {gallery.stamp} does not fit {self.engine.stamp}.")
        self._gallery = gallery

    def update(self, frame: Frame) -> FrameResult:
        return update_together([(self, frame)])[0]

    def running(self) -> list[TrackSummary]:
        return [self._summary(subject, subject.track.last_seen) for subject in self._subjects]

    def close(self) -> list[TrackSummary]:
        return self.finish().ended

    def finish(self) -> FrameResult:
        """End every track. The result has no faces, only the last summaries and splits."""
        self._end(self._subjects)
        return self._result(self._frame.time if self._frame else 0.0, [])

    def inspect(self, track: int) -> TrackDetail | None:
        subject = next((subject for subject in self._subjects if subject.number == track), None)
        if subject is None or self._frame is None:
            return None
        names = self.gallery.names
        return TrackDetail(
            [
                (t, v if v.person_id in names or not v.name else UNKNOWN)
                for t, v, _ in subject.history
            ],
            [(time, pose) for time, _, pose in subject.history],
            self.engine.face_model.pictures(
                self._frame, warps_from_landmarks(subject.track.landmarks)
            ),
        )

    def motion_image(self) -> Image | None:
        return None

    # The three phases of a frame. `update_together` runs the batched numerics between them.

    def predict(self, frame: Frame) -> list[Track]:
        """Move the tracks on to this frame. Returns those that alignment should follow."""
        last, self._frame = self._frame, frame
        self._fresh_view = (
            last is None
            or last.luma.shape != frame.luma.shape
            or not 0 <= frame.time - last.time <= LONGEST_PAUSE_S
        )
        if self._fresh_view:
            self._end(self._subjects)
        for subject in self._subjects:
            subject.track.predict(frame.time)
        return [subject.track for subject in self._subjects if subject.track.visible]

    def detect(self, frame: Frame) -> list[Track]:
        """Confirm, start and end tracks. Returns those that show in this frame."""
        now = frame.time
        tracks = [subject.track for subject in self._subjects]
        found = self._lookout.search(frame, tracks, self._fresh_view)
        if len(found):
            self._take(found, now)
        for subject in self._subjects:
            track = subject.track
            was_seen, was_visible = track.last_seen, track.visible
            track.settle(now)
            jolted = track.fit < 0.5 and track.earlier_fit > 0.7
            if track.visible and (jolted or not was_visible) and track.first_seen < now:
                subject.identity.question(Break.JUMP, now, was_seen)
        self._end([s for s in self._subjects if self._is_gone(s.track, frame)])
        return [subject.track for subject in self._subjects if subject.track.visible]

    def report(self, frame: Frame) -> FrameResult:
        now, gallery = frame.time, self.gallery
        for subject in self._subjects:
            track = subject.track
            if track.last_detected == now:
                box = np.array(track.box, np.float32)
                look = look_at(
                    self.engine.face_model, frame, box, track.landmarks, track.score, track.pose
                )
                subject.identity.observe(look, gallery)
            if newcomer := subject.identity.collect():
                self._hand_over(subject, newcomer)
        shown = [subject for subject in self._subjects if subject.track.visible]
        faces = []
        for subject, verdict in zip(shown, self._exclusive_verdicts(shown), strict=True):
            track, history = subject.track, subject.history
            faces.append(Face(subject.number, track.box, track.landmarks, track.pose, verdict))
            if not history or now - history[-1][0] >= HISTORY_EVERY_S:
                history.append((now, verdict, track.pose))
        return self._result(now, faces)

    def _take(self, found: Detections, now: float) -> None:
        sure_score = self.engine.detector.sure_score
        tracks = [subject.track for subject in self._subjects]
        pairs = [(tracks[row], column) for row, column in associate(tracks, found, sure_score, now)]
        taken = {column for _, column in pairs}
        followed = np.reshape([t.box for t in tracks if t.visible and t.fit > 0.6], (-1, 4))
        covered = intersections(found.boxes, followed).max(axis=1, initial=0)
        novel = (found.scores >= sure_score) & (covered < 0.5 * sizes(found.boxes) ** 2)
        for column in np.flatnonzero(novel).tolist():
            if column not in taken and len(self._subjects) < MOST_FACES:
                track = Track(now, found.boxes[column])
                identity = Identity(self.engine, self._embed_on)
                self._subjects.append(Subject(next(self._numbers), now, track, identity))
                pairs.append((track, column))
        for track, column in pairs:
            score = float(found.scores[column])
            track.detected(
                now, found.boxes[column], found.landmarks[column], score, score >= sure_score
            )

    def _is_gone(self, track: Track, frame: Frame) -> bool:
        inside = 0 <= track.centre.real < frame.width and 0 <= track.centre.imag < frame.height
        if not inside and track.last_detected < frame.time:
            return True
        return not track.visible and frame.time - track.last_seen > min(
            3, 0.3 + track.last_sure - track.first_seen
        )

    def _exclusive_verdicts(self, shown: list[Subject]) -> list[Verdict]:
        """One person is on one face: the more confident track, or else the older, keeps the name."""
        verdicts = [subject.identity.shown(self.gallery) for subject in shown]
        taken = set()
        for index in sorted(range(len(shown)), key=lambda index: -verdicts[index].confidence):
            if (person_id := verdicts[index].person_id) is not None:
                shown[index].outranked = person_id in taken
                taken.add(person_id)
                if shown[index].outranked:
                    verdicts[index] = UNKNOWN
        return verdicts

    def _hand_over(self, subject: Subject, newcomer: Identity) -> None:
        """The person has changed: end their track at the break, and go on under a new number."""
        doubt = subject.identity.doubt
        assert doubt is not None
        self._ended.append(self._summary(subject, doubt.last_trusted))
        successor = next(self._numbers)
        self._splits.append(Split(subject.number, successor, doubt.since))
        subject.number, subject.since, subject.identity = successor, doubt.since, newcomer
        subject.outranked = False
        subject.history.clear()

    def _end(self, leaving: list[Subject]) -> None:
        for subject in list(leaving):
            self._subjects.remove(subject)
            self._ended.append(self._summary(subject, subject.track.last_seen))

    def _summary(self, subject: Subject, last_seen: float) -> TrackSummary:
        best = subject.identity.best
        assert best is not None
        verdict = UNKNOWN if subject.outranked else subject.identity.verdict(self.gallery)
        return TrackSummary(subject.number, subject.since, last_seen, verdict, best.thumbnail)

    def _result(self, time: float, faces: list[Face]) -> FrameResult:
        result = FrameResult(time, faces, [], self._ended, self._splits)
        self._ended, self._splits = [], []
        return result

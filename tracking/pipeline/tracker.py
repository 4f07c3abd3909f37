"""The closed loop for one camera or video: tracks from birth to expiry."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from tracking.arrays import Image
from tracking.detection.detector import Detections
from tracking.engines import Engine
from tracking.frames import Frame
from tracking.geometry import warps_from_landmarks
from tracking.identity.gallery import Gallery
from tracking.motion.bodies import LONGEST_GAP_SECONDS, BodyTracker, Motion
from tracking.pipeline.association import associate, cover, mark_covered
from tracking.pipeline.batch import update_together
from tracking.pipeline.doubt import Break
from tracking.pipeline.identity import FAR_SIZE, FAR_SIZE_IN_RECORDING, Identity
from tracking.pipeline.lookout import Lookout
from tracking.pipeline.roster import Roster, Subject
from tracking.pipeline.track import GOOD_FIT, Track, centre_of
from tracking.results import UNKNOWN, Box, FrameResult, TrackDetail, TrackSummary
from tracking.views import look_at

MOST_FACES = 200
LONGEST_PAUSE_S = 5.0
# How long a face may stay out of sight and keep its number: for as long as it had been confirmed,
# within these bounds, and longer while its body is followed.
SHORTEST_HIDING_S, LONGEST_HIDING_S, LONGEST_HIDING_WITH_BODY_S = 0.8, 4.0, 15.0
UNGUIDED = Motion([], [], cut=False, unsteady=True, sampled=True)


@dataclass(frozen=True)
class Loop:
    """The two halves of the closed loop, which the benchmark switches off in turn."""

    motion: bool = True
    face_feedback: bool = True


class Tracker:
    def __init__(
        self,
        engine: Engine,
        gallery: Gallery,
        embed_on: Executor | None = None,
        loop: Loop | None = None,
        recording: bool = False,
    ) -> None:
        """With `embed_on`, frames never wait for the embedder, and names come a frame later.

        In a `recording` only each track's final verdict counts, so names may come later still.
        """
        self.engine = engine
        self._roster = Roster(gallery)
        self.gallery = gallery
        self._embed_on, self._recording = embed_on, recording
        self._loop = loop or Loop()
        self._lookout = Lookout(engine.detector)
        self._bodies = BodyTracker(engine.backend)
        self._motion = UNGUIDED
        self._body_of: dict[int, int] = {}
        self._frame: Frame | None = None
        self._earlier_time = 0.0
        self._fresh_view = True

    @property
    def gallery(self) -> Gallery:
        return self._roster.gallery

    @gallery.setter
    def gallery(self, gallery: Gallery) -> None:
        if gallery.stamp != self.engine.stamp:
            raise ValueError(f"A gallery of {gallery.stamp} does not fit {self.engine.stamp}.")
        self._roster.gallery = gallery

    def update(self, frame: Frame) -> FrameResult:
        return update_together([(self, frame)])[0]

    def running(self) -> list[TrackSummary]:
        return [self._roster.summary(each, each.track.last_seen) for each in self._roster.subjects]

    def close(self) -> list[TrackSummary]:
        return self.finish().ended

    def finish(self) -> FrameResult:
        """End every track. The result has no faces, only the last summaries and splits."""
        self._dismiss_all()
        time = self._frame.time if self._frame else 0.0
        return FrameResult(time, [], [], *self._roster.take_events())

    def inspect(self, track: int) -> TrackDetail | None:
        subject = next((each for each in self._roster.subjects if each.number == track), None)
        if subject is None or self._frame is None:
            return None
        erased = {verdict.person_id for _, verdict, _ in subject.history} - {
            None,
            *self.gallery.names,
        }
        warp = warps_from_landmarks(subject.track.landmarks)
        return TrackDetail(
            [(time, UNKNOWN if v.person_id in erased else v) for time, v, _ in subject.history],
            [(time, pose) for time, _, pose in subject.history],
            self.engine.face_model.pictures(self._frame, warp),
        )

    def motion_image(self) -> Image | None:
        return self._bodies.image()

    # The three phases of a frame. `update_together` runs the batched numerics between them.

    def predict(self, frame: Frame) -> list[Track]:
        """Move the tracks on to this frame. Returns those that alignment should follow."""
        last, self._frame = self._frame, frame
        self._earlier_time = last.time if last else frame.time
        self._motion = self._bodies.update(frame) if self._loop.motion else UNGUIDED
        self._fresh_view = (
            last is None
            or last.luma.shape != frame.luma.shape
            or not 0 <= frame.time - last.time <= LONGEST_PAUSE_S
        )
        if self._fresh_view:
            self._dismiss_all()
        heads = {body.number: centre_of(body.head) for body in self._motion.bodies}
        for subject in self._roster.subjects:
            # Before a break in this frame makes the embedder's answer worthless.
            self._collect(subject)
            subject.track.predict(frame.time)
            subject.track.head = heads.get(self._body_of.get(subject.number, 0))
        return [each.track for each in self._roster.subjects if each.track.visible]

    def detect(self, frame: Frame) -> list[Track]:
        """Confirm, start and end tracks. Returns those that show in this frame."""
        now, cut, subjects = frame.time, self._motion.cut, self._roster.subjects
        tracks = [subject.track for subject in subjects]
        if self._fresh_view or cut:
            found = self._lookout.survey(frame)
        else:
            shown = sorted(
                (each for each in subjects if each.track.visible), key=lambda each: -each.track.size
            )
            sizes = {
                self._body_of[each.number]: each.track.size
                for each in shown
                if each.number in self._body_of
            }
            found = self._lookout.search(frame, tracks, self._motion, sizes)
        if len(found):
            self._take(found, now)
        touching = mark_covered([subject.track for subject in subjects], now)
        paused = now - self._earlier_time > LONGEST_GAP_SECONDS
        for subject in list(subjects):
            track, lapsed = subject.track, paused or subject.track.last_seen < self._earlier_time
            track.settle(now)
            detected = track.last_detected == now
            if (cut and not detected) or self._is_gone(track, frame):
                self._roster.dismiss(subject)
            elif track.last_seen == now > track.first_seen:
                subject.identity.followed(now, track.change)
                if cut:
                    subject.identity.question(Break.CUT, now)
                elif track.jolted or lapsed or (detected and track in touching):
                    subject.identity.question(Break.JUMP, now)
        return [subject.track for subject in subjects if subject.track.visible]

    def report(self, frame: Frame) -> FrameResult:
        for subject in self._roster.subjects:
            track = subject.track
            if track.last_detected == frame.time and subject.identity.is_curious(frame.time):
                box, face_model = np.array(track.box, np.float32), self.engine.face_model
                look = look_at(face_model, frame, box, track.landmarks, track.score, track.pose)
                subject.identity.observe(look, self.gallery)
            self._collect(subject)
        faces = self._roster.faces(frame.time)
        if self._loop.face_feedback and self._motion.sampled:
            numbers = {subject.number for subject in self._roster.subjects}
            remembered = {face: body for face, body in self._body_of.items() if face in numbers}
            self._body_of = remembered | self._bodies.correct({f.track: f.box for f in faces})
        return FrameResult(frame.time, faces, self._motion.bodies, *self._roster.take_events())

    def _collect(self, subject: Subject) -> None:
        if handover := subject.identity.collect(self.gallery):
            self._roster.hand_over(subject, handover)
        subject.track.doubted = subject.identity.doubt is not None

    def _take(self, found: Detections, now: float) -> None:
        sure_score, lone_score = self.engine.detector.sure_score, self.engine.detector.lone_score
        tracks = [subject.track for subject in self._roster.subjects]
        owners = {column: tracks[row] for row, column in associate(tracks, found, sure_score, now)}
        followed = (
            [] if self._motion.cut else [t.box for t in tracks if t.visible and t.fit >= GOOD_FIT]
        )
        for column, (values, score) in enumerate(
            zip(found.boxes.tolist(), found.scores.tolist(), strict=True)
        ):
            box, sure, track = Box(*values), score >= sure_score, owners.get(column)
            if track is None:
                known = any(cover(other, box) > 0.5 for other in followed)
                if known or score < lone_score or len(self._roster.subjects) >= MOST_FACES:
                    continue
                track = Track(now, box)
                patient = self._recording and track.size < FAR_SIZE
                far_size = FAR_SIZE_IN_RECORDING if patient else FAR_SIZE
                self._roster.admit(track, Identity(self.engine, self._embed_on, far_size))
            track.detected(now, box, found.landmarks[column], score, sure)

    def _is_gone(self, track: Track, frame: Frame) -> bool:
        inside = 0 <= track.centre.real < frame.width and 0 <= track.centre.imag < frame.height
        if not inside and track.last_detected < frame.time:
            return True
        if track.head is not None:
            patience = LONGEST_HIDING_WITH_BODY_S
        else:
            patience = min(SHORTEST_HIDING_S + track.confirmed_for, LONGEST_HIDING_S)
        return frame.time - track.last_seen > patience

    def _dismiss_all(self) -> None:
        for subject in list(self._roster.subjects):
            self._roster.dismiss(subject)

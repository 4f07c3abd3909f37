"""The motion tracker as the pipeline sees it: frames in; bodies and places to look out."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.frames import Frame
from tracking.geometry import intersections
from tracking.motion.feedback import take_in_faces
from tracking.motion.scene import Changes, CutDetector
from tracking.motion.temporal import NO_EDGES, TemporalFilter
from tracking.motion.tracks import Tracks
from tracking.results import Body, Box

LONGEST_SIDE = 200
THUMBNAIL_HALVINGS = 2
# The filter is fed with whichever frame is nearest to this long after the last.
SAMPLE_SECONDS = 0.125
# Clusters are made and matched at about the paper's 5 Hz, which is most of the cost.
TRACKING_SECONDS = 0.17
# Less often will do while every body is steered by its face, and nothing else moves.
STEERED_TRACKING_SECONDS = 0.35
# Between frames further apart than this, neither motion nor a cut can be told.
LONGEST_GAP_SECONDS = 0.45
SWITCHED_LIGHT_GAIN = 1.15
UNSTEADY_SECONDS = 0.5
ATTENTION_MARGIN = 0.15
FACES_PER_BODY_HEIGHT = 12


@dataclass(frozen=True, slots=True)
class Attention:
    """A place where something moves, and the sizes in pixels that a face there could have."""

    region: Box
    smallest: float
    largest: float
    new: bool
    """True until a confirmed body accounts for the movement."""
    body: int | None = None
    """The number of the body, confirmed or not, that the region follows."""


@dataclass(frozen=True, slots=True)
class Motion:
    bodies: list[Body]
    """Confirmed bodies, predicted to the frame's time."""
    attention: list[Attention]
    """As of the last sample. Empty while the picture is unsteady."""
    cut: bool
    unsteady: bool
    """The camera moves, or too much of the picture does, so motion is no guide."""
    sampled: bool
    """Whether this frame was fed to the filter, which makes `attention` fresh."""


class _Shot:
    """Everything that a cut, a new frame size or a jump of the clock makes worthless."""

    def __init__(self, backend: Backend, frame: Frame, tracks: Tracks) -> None:
        self.backend, self.tracks = backend, tracks
        self.shape = frame.luma.shape
        self.halvings = ((max(self.shape) - 1) // LONGEST_SIDE).bit_length()
        self.scale = 1 << self.halvings
        self.cuts = CutDetector(self.thumbnail(frame))
        self.sampled, self.unsteady_until = frame.time, -math.inf
        self.attention: list[Attention] = []
        self._start_history(frame)

    def thumbnail(self, frame: Frame) -> Image:
        return frame.level(self.halvings + THUMBNAIL_HALVINGS)

    def _start_history(self, frame: Frame) -> None:
        reduced = self.backend.reduced(frame, self.halvings)
        self.filter = TemporalFilter(self.backend, reduced, frame.time)
        self.changes = Changes(self.thumbnail(frame))
        self.edges = NO_EDGES

    def sample(self, frame: Frame) -> None:
        self.sampled = frame.time
        gain = self.changes.feed(self.thumbnail(frame))
        if max(gain, 1 / gain) > SWITCHED_LIGHT_GAIN:
            # New light also brings new shadows and clipped highlights, which no gain undoes.
            self._start_history(frame)
        else:
            self.filter.feed(self.backend.reduced(frame, self.halvings), frame.time, gain)
        if self.changes.widespread():
            self.unsteady_until = frame.time + UNSTEADY_SECONDS
        steady = frame.time >= self.unsteady_until
        steered = not any(place.new for place in self.attention) and all(
            track.has_face(frame.time) for track in self.tracks.all
        )
        if frame.time - self.tracks.time >= (
            STEERED_TRACKING_SECONDS if steered else TRACKING_SECONDS
        ):
            self.edges = self.filter.edges() if steady else NO_EDGES
            self.tracks.advance(frame.time, self.edges)
        self.attention = self._attention() if steady else []

    def _attention(self) -> list[Attention]:
        tracks, attention = self.tracks, []
        changed = self.changes.regions() * (self.scale << THUMBNAIL_HALVINGS)
        if tracks.all:
            extents = (tracks.extents(self.sampled) * self.scale).tolist()
            attention = [
                self._around(Box(x - w / 2, y - h / 2, w, h), not track.confirmed, track.number)
                for track, (x, y, w, h) in zip(tracks.all, extents, strict=True)
                if track.moved == tracks.time
            ]
        if attention and len(changed):
            watched = intersections(changed, np.array([each.region for each in attention])).sum(1)
            changed = changed[watched < 0.4 * changed[:, 2] * changed[:, 3]]
        return attention + [self._around(Box(*box), True, None) for box in changed.tolist()]

    def _around(self, box: Box, new: bool, body: int | None) -> Attention:
        """What moves may be anything from a head alone to a person at full length."""
        margin = ATTENTION_MARGIN * max(box.w, box.h)
        left, top = max(box.x - margin, 0), max(box.y - margin, 0)
        right = max(min(box.x + box.w + margin, self.shape[1]), left)
        bottom = max(min(box.y + box.h + margin, self.shape[0]), top)
        largest = 1.2 * min(box.w, box.h)
        smallest = min(box.h / FACES_PER_BODY_HEIGHT, largest / 2)
        return Attention(Box(left, top, right - left, bottom - top), smallest, largest, new, body)

    def bodies(self, time: float) -> list[Body]:
        if not self.tracks.all:
            return []
        extents: Floats = self.tracks.extents(time) * self.scale
        bodies = []
        for track, (x, y, w, h) in zip(self.tracks.all, extents.tolist(), strict=True):
            if track.confirmed:
                offset, side = track.head * self.scale, track.head_size * self.scale
                head = Box(x + offset.real - side / 2, y + offset.imag - side / 2, side, side)
                bodies.append(Body(track.number, Box(x - w / 2, y - h / 2, w, h), head))
        return bodies


class BodyTracker:
    """One for each camera or video. Call `update`, then `correct`, for every frame."""

    def __init__(self, backend: Backend = CPU) -> None:
        self._backend = backend
        self._numbers = itertools.count(1)
        self._shot: _Shot | None = None
        self._time = -math.inf

    def update(self, frame: Frame) -> Motion:
        shot, elapsed, self._time = self._shot, frame.time - self._time, frame.time
        gap = shot is not None and not 0 <= elapsed <= LONGEST_GAP_SECONDS
        cut = shot is not None and (
            shot.shape != frame.luma.shape or (not gap and shot.cuts.is_cut(shot.thumbnail(frame)))
        )
        if shot is None or cut or gap:
            self._shot = _Shot(self._backend, frame, Tracks(self._numbers, frame.time))
            return Motion([], [], cut, unsteady=gap, sampled=True)
        sampled = frame.time + elapsed / 2 - shot.sampled >= SAMPLE_SECONDS
        if sampled:
            shot.sample(frame)
        unsteady = shot.sampled < shot.unsteady_until
        return Motion(shot.bodies(frame.time), shot.attention, False, unsteady, sampled)

    def correct(self, faces: Mapping[int, Box]) -> dict[int, int]:
        """Take in the last frame's faces by track number. Returns each one's body, if it has one.

        Faces steer their bodies and keep them alive, and a body that keeps showing two is split.
        Like the clusters, they are taken in about five times a second.
        """
        if self._shot is None or not self._shot.tracks.all:
            return {}
        tracks, scale = self._shot.tracks, self._shot.scale
        if tracks.time == self._time:
            take_in_faces(
                tracks,
                {
                    number: ((x + w / 2) / scale, (y + h / 2) / scale, w / scale, h / scale)
                    for number, (x, y, w, h) in faces.items()
                },
            )
        return {face: track.number for track in tracks.all for face in track.faces if face in faces}

    def image(self) -> Image | None:
        """The reduced picture of S in BGR, with its zero-crossings coloured by their direction."""
        if self._shot is None:
            return None
        picture = np.asarray(cv2.cvtColor(self._shot.filter.image(), cv2.COLOR_GRAY2BGR), np.uint8)
        edges = self._shot.edges
        columns, rows = edges.points.T.astype(np.intp)
        picture[rows, columns] = np.where(edges.flow[:, :1] > 0, (0, 160, 255), (255, 160, 0))
        return picture

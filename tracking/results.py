"""What the pipeline reports. Boxes are in pixels of the upright frame, and angles in degrees."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tracking.arrays import Floats, Image


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float


class Pose(NamedTuple):
    """Positive: the nose toward the image's left, the nose up, the head leaning clockwise."""

    yaw: float
    pitch: float
    roll: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """Who a face is. `confidence` is the probability of that answer, "unknown" included."""

    person_id: int | None = None
    name: str = ""
    confidence: float = 0.0


UNKNOWN = Verdict()


@dataclass(frozen=True, slots=True)
class Face:
    track: int
    box: Box
    landmarks: Floats
    pose: Pose
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Body:
    """A group of moving edges, and where its head should be."""

    number: int
    box: Box
    head: Box


@dataclass(frozen=True, slots=True)
class TrackSummary:
    """A track as a whole. Times are the frames' own."""

    track: int
    first_seen: float
    last_seen: float
    verdict: Verdict
    thumbnail: Image
    """The best view, in BGR with room around the head, so that it can be enrolled."""


@dataclass(frozen=True, slots=True)
class Split:
    """From `since` on, the faces that were reported as `track` belong to `successor`."""

    track: int
    successor: int
    since: float


@dataclass(frozen=True, slots=True)
class FrameResult:
    time: float
    faces: list[Face]
    bodies: list[Body] = field(default_factory=list)
    ended: list[TrackSummary] = field(default_factory=list)
    splits: list[Split] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class FacePictures:
    """The four grey pictures of Buenaposada's figure 5."""

    rectified: Image
    reconstruction: Image
    lighting: Image
    identity: Image


@dataclass(frozen=True, slots=True)
class TrackDetail:
    """A running track's recent history, as (time, value) pairs, and its face now."""

    verdicts: list[tuple[float, Verdict]]
    poses: list[tuple[float, Pose]]
    pictures: FacePictures

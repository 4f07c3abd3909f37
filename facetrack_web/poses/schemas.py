"""What the API says about turning sequences and pose eigenspaces."""

from datetime import datetime
from typing import Annotated

from ninja import Field, Schema

from enrollment.eigenspaces.models import Sequence, Space
from enrollment.eigenspaces.spaces import MAX_SEQUENCES
from facetrack_web.videos.schemas import JobOut
from tracking.pose.turns import Representation

Id = Annotated[int, Field(ge=0, lt=2**63)]
Point = tuple[float, float, float]


class TrackIn(Schema):
    person_id: Id
    video_id: Id
    track: Id


class SequenceOut(JobOut):
    id: int
    person_id: int
    name: str = Field(description="The person's.")
    added_at: datetime
    frames: int
    min_yaw: float | None
    max_yaw: float | None

    @staticmethod
    def resolve_name(sequence: Sequence) -> str:
        return sequence.person.name


class SpaceIn(Schema):
    sequences: list[Id] = Field(
        min_length=1, max_length=MAX_SEQUENCES, description="Of several, the mean is taken."
    )
    representations: list[Representation] = Field(list(Representation), min_length=1)


class SpaceOut(JobOut):
    id: int
    title: str
    added_at: datetime
    representations: list[Representation]
    sequence_ids: list[int]

    @staticmethod
    def resolve_title(space: Space) -> str:
        names = [sequence.person.name for sequence in space.sequences.all()]
        if len(names) == 1:
            return names[0]
        return f"Mean of {len(names)} sequences" + (f" of {names[0]}" * (len(set(names)) == 1))

    @staticmethod
    def resolve_sequence_ids(space: Space) -> list[int]:
        return sorted(sequence.pk for sequence in space.sequences.all())


class Faces(Schema):
    yaws: list[float] = Field(description="Of each face, in degrees.")
    faces: list[str] = Field(description="Each a JPEG, as a data URL.")


class ManifoldOut(Schema):
    points: list[Point] = Field(description="Each face, in the first three components.")
    curve: list[Point] = Field(description="The manifold, at each of `curve_yaws`.")
    curve_yaws: list[float]
    explained: list[float] = Field(description="Each component's share of the variance.")
    bend: float = Field(description="The share of `points`' variance that lies off two lines.")
    eigen_images: list[str] = Field(description="The first five components, as data URLs.")


class FiguresOut(Faces):
    spaces: dict[Representation, ManifoldOut]


class PlacedOut(Schema):
    points: list[Point]
    yaws: list[float] = Field(description="Each face's position along the manifold, in degrees.")
    distances: list[float] = Field(description="From the manifold. A non-face has about 1.1.")


class ProjectionOut(Faces):
    spaces: dict[Representation, PlacedOut]


class TrackedFace(Schema):
    """A face of a live socket's answer."""

    x: float = Field(ge=-10_000, le=10_000)
    y: float = Field(ge=-10_000, le=10_000)
    w: float = Field(ge=1, le=10_000)
    h: float = Field(ge=1, le=10_000)
    yaw: float = Field(ge=-90, le=90)
    roll: float = Field(ge=-360, le=360)


class PlacementOut(Schema):
    face: ProjectionOut | None = Field(description="A sequence of one; null if no face is found.")

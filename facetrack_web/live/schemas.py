"""The JSON of the live API and of the events socket."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from ninja import Field, Schema
from pydantic import AfterValidator, BaseModel

from facetrack_web.live.models import Sighting

Id = Annotated[int, Field(ge=1, le=2**63 - 1)]


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


Moment = Annotated[datetime, AfterValidator(_in_utc)]


class CameraIn(Schema):
    name: str


class CameraOut(Schema):
    id: int
    name: str
    created: datetime
    streaming: bool = False
    paired: bool = False


class PairingOut(Schema):
    url: str = Field(description="Shown only once.")
    qr_code: str = Field(description="The same link, as a data URL of an SVG picture.")


class SightingFilter(Schema):
    person_id: Id | None = None
    camera_id: Id | None = None
    unknown: bool = Field(False, description="Only people who were not recognised.")
    present: bool = Field(False, description="Only tracks that are still running.")
    since: Moment | None = Field(None, description="First seen at or after this time.")
    until: Moment | None = Field(None, description="First seen before this time.")


class SightingOut(Schema):
    id: int
    name: str = Field(description="Empty for an unknown person.")
    person_id: int | None
    confidence: float
    corrected: bool
    camera_id: int | None = Field(description="Null once the camera has been removed.")
    camera_name: str
    track: int
    first_seen: datetime
    last_seen: datetime
    present: bool
    thumbnail: str

    @staticmethod
    def resolve_name(sighting: Sighting) -> str:
        return sighting.person.name if sighting.person else ""

    @staticmethod
    def resolve_camera_name(sighting: Sighting) -> str:
        return sighting.camera.name if sighting.camera else ""

    @staticmethod
    def resolve_thumbnail(sighting: Sighting) -> str:
        return f"/api/sightings/{sighting.pk}/thumbnail"


class CorrectionIn(Schema):
    person_id: Id | None = Field(description="Null for an unknown person.")


class EnrollmentIn(Schema):
    name: str
    consent: bool = False


class CameraLoadOut(BaseModel):
    id: int
    rate: float
    delay_ms: float
    tracks: int


class TrackerOut(BaseModel):
    name: str
    state: str
    engine: str
    device: str
    gallery: int | None = Field(description="The version of the gallery that it has loaded.")
    busy: float = Field(description="The share of its time spent on frames.")
    rate: float = Field(description="Frames answered a second.")
    delay_ms: float = Field(description="From a frame's arrival at the server to its answer.")
    cameras: list[CameraLoadOut]


class StatusEvent(BaseModel):
    type: Literal["status"] = "status"
    trackers: list[TrackerOut]


class ViewRequest(BaseModel):
    motion: bool = False
    track: Id | None = None

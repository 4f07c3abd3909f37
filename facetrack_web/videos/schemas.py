"""What the API says about videos."""

from datetime import datetime
from typing import Annotated

from ninja import Field, Schema

from enrollment.jobs import Status
from facetrack_web.videos.models import Track, Video


class VideoFilter(Schema):
    q: str = Field("", description="Words of the file's name, or of the name of someone in it.")
    status: Status | None = None
    person_id: int | None = Field(None, ge=1, lt=2**63, description="Only videos that name them.")
    id: list[Annotated[int, Field(ge=1, lt=2**63)]] = Field([], description="Only these videos.")


class PersonInVideo(Schema):
    person_id: int
    name: str
    track: int = Field(description="Their first track.")


class JobOut(Schema):
    status: Status
    progress: float = Field(description="From 0 to 1.")
    seconds_left: float | None
    error: str = Field(description="Why it failed.")


class VideoOut(JobOut):
    id: int
    name: str
    size: int = Field(description="In bytes.")
    uploaded_at: datetime
    duration: float | None = Field(description="In seconds. Some files tell only when analyzed.")
    rate: float = Field(description="Frames a second, on average.")
    width: int
    height: int
    frames: int
    warning: str = Field(description="What could not be read.")
    engine: str
    browser_type: str = Field(description="Empty if a browser needs a playable copy.")
    people: list[PersonInVideo] = Field(description="Those who show the longest come first.")

    @staticmethod
    def resolve_width(video: Video) -> int:
        return video.largest_size[0]

    @staticmethod
    def resolve_height(video: Video) -> int:
        return video.largest_size[1]


class VideoDetail(VideoOut):
    naming: JobOut | None = Field(None, description="The last naming again, if there was one.")
    copies: dict[str, JobOut] = Field(description="Those that have been asked for, by kind.")

    @staticmethod
    def resolve_copies(video: Video) -> dict[str, object]:
        return {copy.kind: copy for copy in video.copies.all()}


class TrackOut(Schema):
    track: int
    person_id: int | None
    name: str
    confidence: float
    first_seen: float
    last_seen: float
    faces: int = Field(description="How many frames show its face.")
    thumbnail: str | None

    @staticmethod
    def resolve_track(track: Track) -> int:
        return track.number

    @staticmethod
    def resolve_name(track: Track) -> str:
        return track.person.name if track.person else ""

    @staticmethod
    def resolve_thumbnail(track: Track) -> str | None:
        path = f"/api/videos/{track.video_id}/tracks/{track.number}/thumbnail.jpg"
        return path if track.thumbnail else None


class SpanOut(Schema):
    start: float
    end: float


class LaneOut(Schema):
    person_id: int | None = Field(description="Null for all the unknown faces together.")
    name: str
    track: int = Field(description="Their first track.")
    seconds: float = Field(description="How long they are in the video.")
    spans: list[SpanOut]


class FaceOut(Schema):
    track: int
    x: float
    y: float
    w: float
    h: float
    yaw: float
    pitch: float
    roll: float
    name: str
    confidence: float
    person_id: int | None
    landmarks: list[tuple[float, float]]


class FrameOut(Schema):
    frame: int
    time: float
    width: int
    height: int
    faces: list[FaceOut]


class FramesPage(Schema):
    start: float = Field(0, ge=0, allow_inf_nan=False, description="In seconds.")


class FramesOut(Schema):
    items: list[FrameOut] = Field(description="Only the frames that show a face.")
    next_start: float | None = Field(description="The next page's `start`, if there is one.")

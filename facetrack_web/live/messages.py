"""What web processes and trackers tell each other over the channel layer.

Any message can be lost, as when Redis restarts. So state is repeated on every beat, and expires.
"""

import math
from enum import StrEnum
from typing import Literal, TypedDict

BEAT_SECONDS = 0.25
DELAY_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.3, 1.0, math.inf)


class Group(StrEnum):
    WEB = "web"
    TRACKERS = "trackers"


# From a web process to trackers


class FrameMessage(TypedDict):
    kind: Literal["frame"]
    reply_to: str
    stream: str
    camera: int
    with_names: bool
    number: int
    time: float
    jpeg: bytes
    received: float
    """By the server's clock."""
    dropped: int
    """Frames that the web process has dropped since the last that it sent."""
    last_delay: float
    """Measured by the web process, so that no two machines' clocks are compared."""


class StreamEnded(TypedDict):
    kind: Literal["ended"]
    stream: str


class Wish(TypedDict):
    camera: int
    motion: bool
    tracks: list[int]


class Watching(TypedDict):
    """All that one web process's viewers want to see."""

    kind: Literal["watching"]
    reply_to: str
    wishes: list[Wish]


# To web processes


class Answer(TypedDict):
    kind: Literal["answer"]
    stream: str
    number: int
    text: str | None
    """None if a newer frame took this one's place."""


class View(TypedDict):
    kind: Literal["view"]
    camera: int
    data: bytes


class Event(TypedDict):
    kind: Literal["event"]
    text: str


class CameraLoad(TypedDict):
    id: int
    rate: float
    delay_ms: float
    tracks: int


class TrackerStatus(TypedDict):
    kind: Literal["status"]
    address: str
    name: str
    state: Literal["running", "draining", "gone"]
    engine: str
    device: str
    gallery: int | None
    busy: float
    rate: float
    delay_ms: float
    cameras: list[CameraLoad]
    drops_total: int
    delay_counts: list[int]
    """Answered frames, each under the first of `DELAY_BOUNDS` that its delay does not pass."""
    delay_total: float


class Claim(TypedDict):
    """A socket has become a camera's source. Older ones must give way."""

    kind: Literal["claim"]
    camera: int
    stream: str
    opened: float


Message = FrameMessage | StreamEnded | Watching | Answer | View | Event | TrackerStatus | Claim

"""Who appeared when."""

from dataclasses import dataclass, field

from facetrack_web.videos.models import Video

# Tracks that are nearer than this share of the video would touch on any screen.
FINEST_GAP = 1 / 1000


@dataclass
class Span:
    start: float
    end: float


@dataclass
class Lane:
    """One person, or all the unknown faces together."""

    person_id: int | None
    name: str
    track: int
    seconds: float = 0.0
    spans: list[Span] = field(default_factory=list)


def timeline(video: Video) -> list[Lane]:
    """In order of appearance, and the unknown last."""
    lanes: dict[int | None, Lane] = {}
    tracks = video.tracks.order_by("first_seen", "number")
    fields = "person", "person__name", "number", "first_seen", "last_seen"
    for person, name, number, start, last in tracks.values_list(*fields):
        lane = lanes.setdefault(person, Lane(person, name or "", number))
        end = last + 1 / video.rate
        covered = lane.spans[-1].end if lane.spans else 0.0
        lane.seconds += max(end - max(start, covered), 0)
        if lane.spans and start <= covered + FINEST_GAP * (video.duration or 0):
            lane.spans[-1].end = max(covered, end)
        else:
            lane.spans.append(Span(start, end))
    return sorted(lanes.values(), key=lambda lane: lane.person_id is None)

"""An analyzed video's results: lists for pages, and downloads."""

import itertools
from contextlib import closing
from pathlib import PurePath
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from ninja.pagination import paginate

from facetrack_web.accounts.access import Request, Role, allow
from facetrack_web.exports import CSV_TYPE, streamed_download
from facetrack_web.videos import formats
from facetrack_web.videos.library import require_results
from facetrack_web.videos.models import Track, Video
from facetrack_web.videos.schemas import FramesOut, FramesPage, LaneOut, TrackOut
from facetrack_web.videos.sequences import face_sequence
from facetrack_web.videos.timeline import Lane, timeline
from tracking.rows import ROW

router = Router(tags=["videos"])

ROWS_A_PAGE = 1000


def named_after(video: Video, ending: str) -> str:
    return f"{PurePath(video.name).stem[:150]}-{ending}"


def _analyzed(video_id: int) -> Video:
    return require_results(get_object_or_404(Video, pk=video_id))


def _tracks(video: Video) -> QuerySet[Track]:
    return video.tracks.select_related("person")


@router.get("/{int:video_id}/timeline", response=list[LaneOut])
@allow(Role.VIEWER)
@paginate
def list_lanes(request: Request, video_id: int) -> list[Lane]:
    """Who appeared when: each person in order of appearance, and then the unknown faces."""
    return timeline(_analyzed(video_id))


@router.get("/{int:video_id}/tracks", response=list[TrackOut])
@allow(Role.VIEWER)
@paginate
def list_tracks(request: Request, video_id: int) -> QuerySet[Track]:
    return _tracks(_analyzed(video_id))


@router.get("/{int:video_id}/frames", response=FramesOut)
@allow(Role.VIEWER)
def list_frames(request: Request, video_id: int, page: Query[FramesPage]) -> dict[str, Any]:
    """The faces of each frame from `start` seconds on, about a thousand faces to a page."""
    video = _analyzed(video_id)
    with closing(video.rows(page.start)) as chunks:
        rows = next(chunks, np.empty(0, ROW))
    next_start = None
    if len(rows) > ROWS_A_PAGE:
        next_start = float(rows["time"][ROWS_A_PAGE])
        rows = rows[rows["time"] < next_start]
    faces = formats.faces(rows, video.verdicts(set(rows["track"].tolist())))
    items = []
    for (frame, time), group in itertools.groupby(faces, lambda f: (f["frame"], f["time"])):
        width, height = video.size_at(frame)
        items.append(dict(frame=frame, time=time, width=width, height=height, faces=list(group)))  # noqa: C408
    return {"items": items, "next_start": next_start}


@router.get("/{int:video_id}/faces.csv")
@allow(Role.VIEWER)
def download_csv(request: Request, video_id: int) -> HttpResponseBase:
    """One row for each face in each frame, as the `analyze` command writes it."""
    video = _analyzed(video_id)
    rows = formats.as_csv(video.name, video.rows(), video.verdicts())
    chunks = itertools.chain([formats.CSV_HEADER], rows)
    return streamed_download(named_after(video, "faces.csv"), CSV_TYPE, chunks)


@router.get("/{int:video_id}/faces.json")
@allow(Role.VIEWER)
def download_json(request: Request, video_id: int) -> HttpResponseBase:
    """The video's facts, its tracks, and every face with its landmarks."""
    video = _analyzed(video_id)
    facts = {
        "source": video.name,
        **{fact: getattr(video, fact) for fact in ("duration", "frames", "sizes", "warning")},
        "tracks": [TrackOut.from_orm(t).model_dump(exclude={"thumbnail"}) for t in _tracks(video)],
    }
    chunks = formats.as_json(facts, video.rows(), video.verdicts())
    return streamed_download(named_after(video, "faces.json"), "application/json", chunks)


@router.get("/{int:video_id}/mot.txt")
@allow(Role.VIEWER)
def download_mot(request: Request, video_id: int) -> HttpResponseBase:
    """The boxes in MOTChallenge's format."""
    video = _analyzed(video_id)
    chunks = formats.as_mot(video.rows())
    return streamed_download(named_after(video, "mot.txt"), "text/plain; charset=utf-8", chunks)


@router.get("/{int:video_id}/tracks/{int:number}/faces.zip")
@allow(Role.VIEWER)
def download_face_sequence(request: Request, video_id: int, number: int) -> HttpResponseBase:
    """The track's face in each frame, normalised in position, size and roll, as PNG files."""
    track = get_object_or_404(Track, video__pk=video_id, number=number)
    saved_as = named_after(track.video, f"track-{number}.zip")
    return streamed_download(saved_as, "application/zip", face_sequence(track))


@router.get("/{int:video_id}/tracks/{int:number}/thumbnail.jpg")
@allow(Role.VIEWER)
def track_thumbnail(request: Request, video_id: int, number: int) -> HttpResponse:
    track = get_object_or_404(Track, video__pk=video_id, number=number)
    if not track.thumbnail:
        raise Http404
    return HttpResponse(bytes(track.thumbnail), content_type="image/jpeg")

"""Uploading videos and steering their jobs. `results_api` has what comes of them."""

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import File, Query, Router, UploadedFile
from ninja import Status as Answer
from ninja.pagination import paginate

from enrollment.jobs import Status
from facetrack_web.accounts.access import SMALL_BODY_BYTES, Request, Role, allow
from facetrack_web.downloads import stored_file
from facetrack_web.videos import library, results_api
from facetrack_web.videos.models import Copy, Naming, Video, delete_copies, with_people
from facetrack_web.videos.schemas import JobOut, VideoDetail, VideoFilter, VideoOut
from tracking.media.limits import MAX_VIDEO_BYTES

router = Router(tags=["videos"])
router.add_router("/videos", results_api.router)


@router.post("/videos", response=VideoOut)
@allow(Role.OPERATOR, max_body=MAX_VIDEO_BYTES + SMALL_BODY_BYTES)
def upload_video(request: Request, file: File[UploadedFile]) -> Video:
    """Store a video and queue its analysis. A file that is no usable video is refused at once."""
    return library.add_video(file)


@router.get("/videos", response=list[VideoOut])
@allow(Role.VIEWER)
@paginate
def list_videos(request: Request, wanted: Query[VideoFilter]) -> QuerySet[Video]:
    """Newest first."""
    videos = library.search(wanted.q).prefetch_related(with_people())
    if wanted.person_id:
        videos = videos.filter(tracks__person=wanted.person_id).distinct()
    if wanted.status:
        videos = videos.filter(status=wanted.status)
    return videos.filter(pk__in=wanted.id) if wanted.id else videos


@router.get("/videos/{int:video_id}", response=VideoDetail)
@allow(Role.VIEWER)
def get_video(request: Request, video_id: int) -> Video:
    return get_object_or_404(Video, pk=video_id)


@router.delete("/videos/{int:video_id}", response={204: None})
@allow(Role.OPERATOR)
def delete_video(request: Request, video_id: int) -> Answer[None]:
    """Delete the file, its results and its copies."""
    library.delete(get_object_or_404(Video, pk=video_id))
    return Answer(204, None)


@router.post("/videos/{int:video_id}/cancel", response=VideoOut)
@allow(Role.OPERATOR)
def cancel_video(request: Request, video_id: int) -> Video:
    video = get_object_or_404(Video, pk=video_id)
    video.cancel()
    return video


@router.post("/videos/{int:video_id}/retry", response=VideoOut)
@allow(Role.OPERATOR)
def retry_video(request: Request, video_id: int) -> Video:
    video = get_object_or_404(Video, pk=video_id)
    library.retry(video)
    return video


@router.post("/videos/{int:video_id}/naming", response=JobOut)
@allow(Role.OPERATOR)
def name_video_again(request: Request, video_id: int) -> Naming:
    """Name the tracks against today's gallery, without tracking again. Poll the video."""
    return library.request_naming(get_object_or_404(Video, pk=video_id))


@router.post("/videos/{int:video_id}/naming/cancel", response=JobOut)
@allow(Role.OPERATOR)
def cancel_naming(request: Request, video_id: int) -> Naming:
    naming = get_object_or_404(Naming, video__pk=video_id)
    naming.cancel()
    return naming


@router.post("/videos/{int:video_id}/copies/{kind}", response=JobOut)
@allow(Role.VIEWER)
def request_copy(request: Request, video_id: int, kind: Copy.Kind) -> Copy:
    """Have the copy made, unless it is there or under way. Poll the video, then GET this path."""
    return library.request_copy(get_object_or_404(Video, pk=video_id), kind)


@router.get("/videos/{int:video_id}/copies/{kind}")
@allow(Role.VIEWER)
def download_copy(request: Request, video_id: int, kind: Copy.Kind) -> HttpResponseBase:
    copy = get_object_or_404(Copy, video__pk=video_id, kind=kind, status=Status.DONE)
    saved_as = results_api.named_after(copy.video, copy.kind)
    return stored_file(request, str(copy.file), f"video/{copy.container}", saved_as)


@router.delete("/videos/{int:video_id}/copies/{kind}", response={204: None})
@allow(Role.OPERATOR)
def delete_copy(request: Request, video_id: int, kind: Copy.Kind) -> Answer[None]:
    """Stop making the copy, or free its space."""
    delete_copies(get_object_or_404(Copy, video__pk=video_id, kind=kind).row)
    return Answer(204, None)


@router.get("/videos/{int:video_id}/poster.jpg")
@allow(Role.VIEWER)
def get_poster(request: Request, video_id: int) -> HttpResponse:
    return HttpResponse(bytes(get_object_or_404(Video, pk=video_id).poster), "image/jpeg")


@router.get("/videos/{int:video_id}/original")
@allow(Role.VIEWER)
def download_original(request: Request, video_id: int) -> HttpResponseBase:
    video = get_object_or_404(Video, pk=video_id)
    media_type = video.browser_type or "application/octet-stream"
    return stored_file(request, str(video.file), media_type, video.name)

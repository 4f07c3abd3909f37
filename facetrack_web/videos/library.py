"""The use cases on uploaded videos. Pages, API routes and commands all come here."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, TypeVar

import cv2
from django.core.files import File
from django.db import transaction
from django.db.models import Q, QuerySet

from enrollment.errors import Conflict, Refusal, refusing_full_disk
from enrollment.files import storing
from enrollment.jobs import Job, Status
from enrollment.names import search_key
from facetrack_web.videos.models import (
    FOLDER,
    MAX_NAME_LENGTH,
    Copy,
    Naming,
    Track,
    Video,
    delete_copies,
)
from tracking.detection.search import resized
from tracking.frames import Frame
from tracking.media import LimitError, MediaError, open_video

AnyJob = TypeVar("AnyJob", bound=Job)

POSTER_SIDE = 640


class TooLarge(Refusal):
    status = 413


@contextmanager
def refusing_bad_media() -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        raise TooLarge(error) from error
    except MediaError as error:
        raise Refusal(error) from error


def add_video(file: "File[Any]") -> Video:
    """Store a file and queue its analysis, if its first picture can be decoded."""
    name = unicodedata.normalize("NFC", PurePath(file.name or "video").name)[:MAX_NAME_LENGTH]
    with refusing_bad_media(), open_video(file) as footage:
        video = Video(
            name=name,
            search_key=search_key(name),
            poster=poster_of(next(iter(footage))),
            size=file.size,
            sizes=[[0, *footage.size]],
            duration=footage.duration,
            rate=footage.rate,
        )
    with storing(FOLDER, ".video", file) as [stored]:
        video.file = stored
        video.save()
        video.enqueue()
    return video


def poster_of(frame: Frame) -> bytes:
    scale = min(POSTER_SIDE / max(frame.width, frame.height), 1)
    small = resized(frame.bgr, scale)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def search(words: str) -> QuerySet[Video]:
    """The videos that have each word in their file's name or a person's, newest first."""
    found = Video.objects.defer("poster").order_by("-pk")
    for word in search_key(words[:MAX_NAME_LENGTH]).replace("\0", " ").split():
        showing = Track.objects.filter(person__search_key__contains=word).values("video")
        found = found.filter(Q(search_key__contains=word) | Q(pk__in=showing))
    return found


@refusing_full_disk()
def retry(video: Video) -> None:
    with transaction.atomic():
        if _locked(video).status not in (Status.FAILED, Status.CANCELLED):
            raise Conflict("Only a video that failed or was cancelled can be tried again.")
        video.enqueue()


@refusing_full_disk()
def delete(video: Video) -> None:
    """Its jobs stop, and its files go with their rows."""
    with transaction.atomic():
        # Under a lock, so that no job stores a file that this deletion does not see.
        current = _locked(video)
        delete_copies(current.copies.all())
        current.delete()


def request_naming(video: Video) -> Naming:
    return _request(Naming, video, again=(Status.DONE, Status.FAILED, Status.CANCELLED))


def request_copy(video: Video, kind: Copy.Kind) -> Copy:
    return _request(Copy, video, again=(Status.FAILED, Status.CANCELLED), kind=kind)


def require_results(video: Video) -> Video:
    if video.status != Status.DONE:
        raise Conflict(f"The video has no results: its status is {video.status}.")
    return video


@refusing_full_disk()
def _request(model: type[AnyJob], video: Video, again: tuple[Status, ...], **which: Any) -> AnyJob:
    """The video's job of this kind, queued if it is new or its status is among `again`."""
    with transaction.atomic():
        require_results(_locked(video))
        job, is_new = model._base_manager.get_or_create(video=video, **which)
        if is_new or job.status in again:
            job.enqueue()
    return job


def _locked(video: Video) -> Video:
    current = video.row.select_for_update().first()
    if current is None:
        raise Conflict("The video has just been deleted.")
    return current

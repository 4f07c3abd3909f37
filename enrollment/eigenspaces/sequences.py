"""The use cases on turning sequences."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files import File
from django.db import transaction

from enrollment.eigenspaces.models import FOLDER, Sequence
from enrollment.errors import Refusal, refusing_full_disk
from enrollment.files import storing
from enrollment.models import Person
from tracking.media import MediaError, open_video
from tracking.pose.selection import TurnError, turning_frames
from tracking.rows import Rows

MAX_UPLOAD_BYTES = 2 * 10**9
MAX_UPLOAD_SECONDS = 120
"""These jobs share a queue with the gallery's, so a long video has to come as a track."""

SOMEONE_ELSE = "The face was recognised as another enrolled person. Choose them instead."


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    try:
        yield
    except (MediaError, TurnError) as error:
        raise Refusal(str(error)) from error


def check_length(seconds: float) -> None:
    if seconds > MAX_UPLOAD_SECONDS:
        raise Refusal(
            f"The video is longer than {MAX_UPLOAD_SECONDS // 60} minutes. "
            "Analyze it under Videos, and pick the track."
        )


def turn_of(rows: Rows) -> Rows:
    with refusing_bad_input():
        return rows[turning_frames(rows["pose"][:, 0])]


def add_upload(person: Person, file: "File[Any]") -> Sequence:
    with refusing_bad_input(), open_video(file) as video:
        check_length(video.duration or 0)
    with storing(FOLDER, ".video", file) as [stored]:
        return _add(person, upload=stored)


@refusing_full_disk()
def add_track(person: Person, video_file: str, rows: Rows, named_as: int | None) -> Sequence:
    """`rows` are one track's, from the analysis of a stored video."""
    if named_as not in (None, person.pk):
        raise Refusal(SOMEONE_ELSE)
    chosen = turn_of(rows)
    with transaction.atomic():
        return _add(person, borrowed=video_file, rows=chosen.tobytes())


def _add(person: Person, **source: Any) -> Sequence:
    if Person.objects.select_for_update().filter(pk=person.pk).first() is None:
        raise Refusal("This person has just been erased.")
    sequence = Sequence.objects.create(person=person, **source)
    sequence.enqueue()
    return sequence

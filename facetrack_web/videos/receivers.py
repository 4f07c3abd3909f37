"""What happens to videos' results when a person or a row changes."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from enrollment.files import discard
from enrollment.models import Person
from enrollment.signals import erasing, exporting
from facetrack_web.videos.models import Copy, Video, delete_copies


@receiver(post_delete, sender=Video)
def discard_video_files(instance: Video, **_: Any) -> None:
    discard([str(instance.file), str(instance.rows_file)])


@receiver(post_delete, sender=Copy)
def discard_copy_file(instance: Copy, **_: Any) -> None:
    discard([str(instance.file)])


@receiver(post_save, sender=Person)
def follow_rename(instance: Person, created: bool, **_: Any) -> None:
    if not created:
        _delete_annotated_copies(instance)


@receiver(erasing)
def forget(person: Person, **_: Any) -> None:
    _delete_annotated_copies(person)
    person.video_tracks.update(person=None, confidence=0, thumbnail=None)


@receiver(exporting)
def appearances(person: Person, **_: Any) -> Iterator[tuple[str, bytes]]:
    tracks = person.video_tracks.order_by("video", "number")
    fields = "video", "video__name", "number", "first_seen", "last_seen", "confidence"
    keys = "video", "source", "track", "first_seen", "last_seen", "confidence"
    listed = [dict(zip(keys, values, strict=True)) for values in tracks.values_list(*fields)]
    yield "videos.json", json.dumps(listed, ensure_ascii=False, indent=2).encode()
    for video, number, jpeg in tracks.values_list("video", "number", "thumbnail"):
        if jpeg:
            yield f"videos/{video}-{number}.jpg", bytes(jpeg)


def _delete_annotated_copies(person: Person) -> None:
    videos = person.video_tracks.values("video")
    delete_copies(Copy.objects.filter(kind=Copy.Kind.ANNOTATED, video__in=videos))

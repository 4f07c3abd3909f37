"""Expiry, erasure and export of sightings."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.dispatch import receiver
from django.utils import timezone

from enrollment.models import Person
from enrollment.signals import erasing, exporting, housekeeping
from facetrack_web.exports import csv_lines
from facetrack_web.live import sightings
from facetrack_web.live.models import Sighting

_EXPIRY_BATCH = 500
_EXPIRY_SECONDS = 2.0


@receiver(housekeeping)
def expire_sightings(**signal: object) -> None:
    """A backlog is worked off over several calls, so that other jobs get their turn."""
    now, deadline = timezone.now(), time.monotonic() + _EXPIRY_SECONDS
    closed = Sighting.objects.exclude(open_until__gt=now).order_by("first_seen")
    for kind, period in (
        (closed.filter(person=None), timedelta(hours=settings.UNKNOWN_SIGHTING_HOURS)),
        (closed, timedelta(days=settings.SIGHTING_DAYS)),
    ):
        # The test of `first_seen` is implied, but lets the database use an index.
        expired = kind.filter(first_seen__lt=now - period, last_seen__lt=now - period)
        while expired.exists() and time.monotonic() < deadline:
            sightings.delete(expired[:_EXPIRY_BATCH])


@receiver(erasing)
def thumbnails_to_erase(person: Person, **signal: object) -> list[str]:
    """The lock keeps a tracker from swapping a running track's thumbnail meanwhile."""
    theirs = Sighting.objects.filter(person=person).select_for_update()
    return list(theirs.values_list("thumbnail", flat=True))


@receiver(exporting)
def export_sightings(person: Person, **signal: object) -> Iterator[tuple[str, bytes]]:
    theirs = Sighting.objects.filter(person=person)
    table = csv_lines([list(sightings.CSV_COLUMNS)]) + csv_lines(sightings.csv_rows(theirs))
    yield "sightings.csv", table.encode()
    for pk, name in theirs.values_list("pk", "thumbnail"):
        with suppress(FileNotFoundError), default_storage.open(name) as thumbnail:
            yield f"sightings/{pk}.jpg", thumbnail.read()

"""Searching the sightings, and enrolling a person from one."""

from contextlib import suppress
from typing import IO

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import Http404

from enrollment import people
from enrollment.audit import Actor
from facetrack_web.live.models import Sighting
from facetrack_web.live.schemas import SightingFilter
from facetrack_web.live.sightings import correct, present


def search(wanted: SightingFilter) -> QuerySet[Sighting]:
    """Newest first."""
    conditions = {
        "person_id": wanted.person_id,
        "camera_id": wanted.camera_id,
        "person__isnull": wanted.unknown or None,
        "first_seen__gte": wanted.since,
        "first_seen__lt": wanted.until,
        # As a subquery, or SQLite would walk the whole time index to spare itself a tiny sort.
        "pk__in": present().order_by().values("pk") if wanted.present else None,
    }
    return Sighting.objects.filter(**{k: v for k, v in conditions.items() if v is not None})


def open_thumbnail(sighting: Sighting) -> IO[bytes]:
    """While a track runs, a better picture can take the place of the one that was just read."""
    latest = Sighting.objects.filter(pk=sighting.pk).values_list("thumbnail", flat=True)
    with suppress(FileNotFoundError):
        return default_storage.open(str(sighting.thumbnail))
    for name in latest:
        with suppress(FileNotFoundError):
            return default_storage.open(name)
    raise Http404


def enroll_from(sighting: Sighting, name: str, actor: Actor, *, consent: bool) -> None:
    with open_thumbnail(sighting) as thumbnail:
        enrolled = people.enroll(name, thumbnail, actor, consent=consent)
    correct(sighting, enrolled.person.pk)

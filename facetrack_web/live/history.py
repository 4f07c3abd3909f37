"""Searching the sightings, and enrolling a person from one."""

from django.db.models import QuerySet

from enrollment import people
from enrollment.audit import Actor
from enrollment.errors import Refusal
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


def enroll_from(sighting: Sighting, name: str, actor: Actor, *, consent: bool) -> None:
    try:
        thumbnail = sighting.thumbnail.open("rb")
    except FileNotFoundError:
        raise Refusal("The sighting's picture has just changed. Try again.") from None
    with thumbnail:
        enrolled = people.enroll(name, thumbnail, actor, consent=consent)
    correct(sighting, enrolled.person.pk)

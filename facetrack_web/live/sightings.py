"""Reading, correcting and deleting sightings. Every command imports this, so it stays light."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from enrollment.errors import Refusal
from enrollment.files import discard
from enrollment.models import Person
from facetrack_web.live.models import Sighting

# Each is a field of `Sighting`, or the name of a related row.
CSV_COLUMNS = {
    "id": "id",
    "first_seen": "first_seen",
    "last_seen": "last_seen",
    "camera_id": "camera_id",
    "camera": "camera__name",
    "track": "track",
    "name": "person__name",
    "confidence": "confidence",
    "person_id": "person_id",
    "corrected": "corrected",
}
_ROWS_A_QUERY = 2000


def present() -> QuerySet[Sighting]:
    return Sighting.objects.filter(open_until__gt=timezone.now())


def csv_rows(sightings: QuerySet[Sighting]) -> Iterator[list[object]]:
    """In short queries: a cursor held through a slow download would hold up an erasure."""
    rest = sightings
    while rows := list(rest.values_list(*CSV_COLUMNS.values())[:_ROWS_A_QUERY]):
        for pk, first_seen, last_seen, *others in rows:
            yield [pk, first_seen.isoformat(), last_seen.isoformat(), *others]
        pk, first_seen = rows[-1][:2]
        rest = sightings.filter(first_seen__lte=first_seen).exclude(
            first_seen=first_seen, pk__gte=pk
        )


@transaction.atomic
def correct(sighting: Sighting, person_id: int | None) -> None:
    """Say who it really was. The tracker does not overrule this while the track runs on."""
    if person_id and not Person.objects.select_for_update().filter(pk=person_id).exists():
        raise Refusal("There is no such person.")
    Sighting.objects.filter(pk=sighting.pk).update(person=person_id, confidence=1, corrected=True)


@transaction.atomic
def delete(sightings: QuerySet[Sighting]) -> int:
    """Delete them with their thumbnails, and return how many there were."""
    thumbnails = dict(sightings.select_for_update().values_list("pk", "thumbnail"))
    Sighting.objects.filter(pk__in=thumbnails).delete()
    discard(thumbnails.values())
    return len(thumbnails)

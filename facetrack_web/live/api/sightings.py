from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from ninja.pagination import paginate

from enrollment.audit import Action, Actor, record
from facetrack_web.accounts.access import Request, Role, allow
from facetrack_web.downloads import open_file
from facetrack_web.exports import csv_download
from facetrack_web.live import history, sightings
from facetrack_web.live.models import Sighting
from facetrack_web.live.schemas import CorrectionIn, EnrollmentIn, SightingFilter, SightingOut

router = Router(tags=["sightings"])


def _find(sighting_id: int) -> Sighting:
    return get_object_or_404(Sighting.objects.select_related("person", "camera"), pk=sighting_id)


@router.get("/sightings", response=list[SightingOut])
@allow(Role.VIEWER)
@paginate
def list_sightings(request: Request, wanted: Query[SightingFilter]) -> QuerySet[Sighting]:
    """One for each track of a live camera, newest first, from the moment that it starts."""
    # A join would also be made for every row that the offset skips.
    return history.search(wanted).prefetch_related("person", "camera")


@router.get("/sightings.csv")
@allow(Role.VIEWER)
def export_sightings(request: Request, wanted: Query[SightingFilter]) -> HttpResponseBase:
    record(Action.EXPORT_SIGHTINGS, Actor.of(request.user), wanted.person_id)
    rows = sightings.csv_rows(history.search(wanted))
    return csv_download("sightings.csv", list(sightings.CSV_COLUMNS), rows)


@router.get("/sightings/{int:sighting_id}", response=SightingOut)
@allow(Role.VIEWER)
def get_sighting(request: Request, sighting_id: int) -> Sighting:
    return _find(sighting_id)


@router.get("/sightings/{int:sighting_id}/thumbnail")
@allow(Role.VIEWER)
def get_sighting_thumbnail(request: Request, sighting_id: int) -> HttpResponseBase:
    return open_file(request, history.open_thumbnail(_find(sighting_id)), "image/jpeg")


@router.patch("/sightings/{int:sighting_id}", response=SightingOut)
@allow(Role.OPERATOR)
def correct_sighting(request: Request, sighting_id: int, body: CorrectionIn) -> Sighting:
    sightings.correct(_find(sighting_id), body.person_id)
    return _find(sighting_id)


@router.post("/sightings/{int:sighting_id}/enroll", response=SightingOut)
@allow(Role.OPERATOR)
def enroll_from_sighting(request: Request, sighting_id: int, body: EnrollmentIn) -> Sighting:
    """Enrolls a new person from the thumbnail, and gives the sighting their name."""
    actor = Actor.of(request.user)
    history.enroll_from(_find(sighting_id), body.name, actor, consent=body.consent)
    return _find(sighting_id)


@router.delete("/sightings/{int:sighting_id}", response={204: None})
@allow(Role.OPERATOR)
def delete_sighting(request: Request, sighting_id: int) -> Status[None]:
    sightings.delete(Sighting.objects.filter(pk=_find(sighting_id).pk))
    return Status(204, None)

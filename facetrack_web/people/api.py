from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Status, UploadedFile
from ninja.pagination import paginate

from enrollment import people
from enrollment.audit import Actor
from enrollment.builds import GalleryStatus, gallery_status
from enrollment.errors import Refusal
from enrollment.export import export_person
from enrollment.faces import find_faces
from enrollment.models import AuditEntry, Person, Photo
from facetrack_web.accounts.access import SMALL_BODY_BYTES, Request, Role, allow
from facetrack_web.accounts.models import User
from facetrack_web.downloads import open_file, stored_file
from facetrack_web.people import schemas
from tracking.media.limits import MAX_PHOTO_BYTES

router = Router(tags=["people"])
takes_a_photo = allow(Role.OPERATOR, max_body=MAX_PHOTO_BYTES + SMALL_BODY_BYTES)


@router.get("/people", response=list[schemas.PersonInList])
@allow(Role.VIEWER)
@paginate
def list_people(request: Request, q: str = "") -> QuerySet[Person]:
    """In the order of their names. `q` holds words to find, whatever their case and accents."""
    return people.search(q).prefetch_related("photos")


@router.post("/people", response=schemas.EnrolledOut)
@takes_a_photo
def enroll(
    request: Request, details: Form[schemas.NewPerson], photo: File[UploadedFile]
) -> schemas.EnrolledOut:
    """Answers 409 if the photo shows several faces of similar size and `face` picks none."""
    enrolled = people.enroll(upload=photo, actor=Actor.of(request.user), **details.model_dump())
    return schemas.EnrolledOut.of(enrolled)


@router.get("/people/{int:person_id}", response=schemas.PersonOut)
@allow(Role.VIEWER)
def get_person(request: Request, person_id: int) -> Person:
    return _person(person_id)


@router.patch("/people/{int:person_id}", response=schemas.PersonOut)
@allow(Role.OPERATOR)
def rename(request: Request, person_id: int, change: schemas.NewName) -> Person:
    person = _person(person_id)
    people.rename(person, change.name, Actor.of(request.user))
    return person


@router.delete("/people/{int:person_id}", response={204: None})
@allow(Role.OPERATOR)
def erase(request: Request, person_id: int) -> Status[None]:
    """Removes photos, vectors, sightings and pose sequences, and the name from video results."""
    people.erase(_person(person_id), Actor.of(request.user))
    return Status(204, None)


@router.get("/people/{int:person_id}/export.zip")
@allow(Role.OPERATOR)
def export(request: Request, person_id: int) -> HttpResponseBase:
    """All that is stored about the person."""
    person = _person(person_id)
    archive = export_person(person, Actor.of(request.user))
    return open_file(request, archive, "application/zip", f"{person.name}.zip")


@router.post("/people/{int:person_id}/photos", response=schemas.EnrolledOut)
@takes_a_photo
def add_photo(
    request: Request, person_id: int, choice: Form[schemas.FaceChoice], photo: File[UploadedFile]
) -> schemas.EnrolledOut:
    added = people.add_photo(_person(person_id), photo, Actor.of(request.user), choice.face)
    return schemas.EnrolledOut.of(added)


@router.delete("/photos/{int:photo_id}", response={204: None})
@allow(Role.OPERATOR)
def remove_photo(request: Request, photo_id: int) -> Status[None]:
    people.remove_photo(_photo(photo_id), Actor.of(request.user))
    return Status(204, None)


@router.get("/photos/{int:photo_id}/picture.jpg", url_name="photo")
@allow(Role.VIEWER)
def get_picture(request: Request, photo_id: int) -> HttpResponseBase:
    return stored_file(request, _photo(photo_id).picture.name, "image/jpeg")


@router.get("/photos/{int:photo_id}/thumbnail.jpg", url_name="thumbnail")
@allow(Role.VIEWER)
def get_thumbnail(request: Request, photo_id: int) -> HttpResponseBase:
    return stored_file(request, _photo(photo_id).thumbnail.name, "image/jpeg")


@router.post("/portraits", response=schemas.PortraitsOut)
@takes_a_photo
def find_portraits(request: Request, photo: File[UploadedFile]) -> schemas.PortraitsOut:
    """The faces in a photo that could be enrolled, and what would improve them. Stores nothing."""
    try:
        found = find_faces(photo)
    except Refusal as refusal:
        return schemas.PortraitsOut(faces=[], problem=str(refusal))
    faces = [schemas.PortraitOut.of(portrait, found.image) for portrait in found.faces]
    return schemas.PortraitsOut(faces=faces, problem=None)


@router.get("/gallery", response=schemas.GalleryOut)
@allow(Role.VIEWER)
def get_gallery(request: Request) -> GalleryStatus:
    """How far the photos are embedded for the current engine."""
    return gallery_status()


@router.get("/audit", response=list[schemas.AuditEntryOut])
@allow(Role.ADMINISTRATOR)
@paginate
def list_audit_entries(request: Request, person_id: int | None = None) -> QuerySet[AuditEntry]:
    """Newest first. The log holds ids only; the names are looked up now."""
    entries = AuditEntry.objects.order_by("-id").annotate(
        user_name=Subquery(User.objects.filter(pk=OuterRef("user_id")).values("username")),
        person_name=Subquery(Person.objects.filter(pk=OuterRef("person_id")).values("name")),
    )
    return entries if person_id is None else entries.filter(person_id=person_id)


def _person(person_id: int) -> Person:
    return get_object_or_404(Person, pk=person_id)


def _photo(photo_id: int) -> Photo:
    return get_object_or_404(Photo, pk=photo_id)

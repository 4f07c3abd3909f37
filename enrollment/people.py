"""The use cases on people. Pages, API routes and commands all come here."""

import hashlib
from dataclasses import dataclass
from typing import IO

from django.db.models import QuerySet

from enrollment.audit import Action, Actor, record
from enrollment.builds import request_gallery_build
from enrollment.engine import current_engine
from enrollment.errors import Refusal, refusing_full_disk
from enrollment.faces import CutFace, cut_face, upload_digest
from enrollment.files import discard, storing_jpegs
from enrollment.gallery import changing_gallery, load_gallery, save_vectors
from enrollment.models import Person, Photo
from enrollment.names import MAX_NAME_LENGTH, clean_name, search_key
from enrollment.scrubbing import scrub_after_commit
from enrollment.signals import erasing
from tracking.portraits import likely_same_person

FOLDER = "people"


@dataclass(frozen=True)
class Enrolled:
    person: Person
    photo: Photo
    new_person: bool = False
    new_photo: bool = False
    resembles: Person | None = None
    """Someone else who is enrolled with what seems to be the same face."""


def enroll(
    name: str,
    upload: IO[bytes],
    actor: Actor,
    *,
    consent: bool,
    face: int | None = None,
    reuse: bool = False,
) -> Enrolled:
    """Enroll a new person, also if their name is taken.

    With `reuse`, a file that came under this name before is passed over, and the photo goes to a
    person of this name if it shows their face.
    """
    name = clean_name(name)
    if not consent:
        raise Refusal("Consent is missing: confirm that this person agrees to be recognised.")
    digest = upload_digest(upload, face)
    if reuse and (earlier := imported_before(name, digest)):
        return Enrolled(earlier.person, earlier)
    cut = cut_face(upload, face)
    namesake = _same_face(cut, name=name) if reuse else None
    person = namesake or Person(name=name, consent_by=actor.label)
    return _store(person, cut, digest, name, actor)


def add_photo(
    person: Person, upload: IO[bytes], actor: Actor, face: int | None = None, came_as: str = ""
) -> Enrolled:
    """`came_as` is the name that the file came under, if that may differ from the person's."""
    digest = upload_digest(upload, face)
    if earlier := person.photos.filter(digest=digest).first():
        return Enrolled(person, earlier)
    return _store(person, cut_face(upload, face), digest, came_as or person.name, actor)


def search(words: str) -> QuerySet[Person]:
    """The people whose name holds each of the words, in the order of their names."""
    found = Person.objects.order_by("search_key", "id")
    for word in search_key(words[:MAX_NAME_LENGTH]).replace("\0", " ").split():
        found = found.filter(search_key__contains=word)
    return found


def imported_before(name: str, digest: str) -> Photo | None:
    return Photo.objects.filter(origin=_origin(name, digest)).select_related("person").first()


@refusing_full_disk()
def remove_photo(photo: Photo, actor: Actor) -> None:
    with changing_gallery():
        if not Photo.objects.filter(person=photo.person_id).exclude(pk=photo.pk).exists():
            raise Refusal("This is the only photo. Add another first, or erase the person.")
        discard(photo.files)
        photo.delete()
        record(Action.REMOVE_PHOTO, actor, photo.person_id)


@refusing_full_disk()
def rename(person: Person, name: str, actor: Actor) -> None:
    person.name = clean_name(name)
    with changing_gallery():
        _refuse_if_erased(person)
        person.save()
        record(Action.RENAME, actor, person.pk)


@refusing_full_disk()
def erase(person: Person, actor: Actor) -> None:
    """Remove the person and all that refers to them, from the database and the stored files."""
    with changing_gallery():
        _refuse_if_erased(person)
        files = [name for photo in Photo.objects.filter(person=person) for name in photo.files]
        for _, theirs in erasing.send(Person, person=person):
            files.extend(theirs or ())
        discard(files)
        record(Action.ERASE, actor, person.pk)
        person.delete()
        scrub_after_commit()


def _store(person: Person, cut: CutFace, digest: str, came_as: str, actor: Actor) -> Enrolled:
    is_new = person.pk is None
    resembles = _same_face(cut, besides=person)
    with storing_jpegs(FOLDER, cut.picture, cut.thumbnail) as files, changing_gallery():
        if is_new:
            person.save()
        else:
            _refuse_if_erased(person)
        photo = person.photos.create(
            picture=files[0],
            thumbnail=files[1],
            box=cut.box,
            digest=digest,
            origin=_origin(came_as, digest),
        )
        # The check for a known face needed this vector. Kept, it spares cameras the queue's wait.
        save_vectors(cut.stamp, {photo.pk: cut.vector})
        record(Action.ENROLL if is_new else Action.ADD_PHOTO, actor, person.pk)
        request_gallery_build()
    return Enrolled(person, photo, new_person=is_new, new_photo=True, resembles=resembles)


def _same_face(cut: CutFace, name: str = "", besides: Person | None = None) -> Person | None:
    """The person with this face: among those called `name` if given, and never `besides`."""
    engine = current_engine()
    among = (
        Person.objects.exclude(pk=besides.pk) if besides and besides.pk else Person.objects.all()
    )
    if name:
        among = among.filter(search_key=search_key(name), name=name)
    verdict = likely_same_person(engine, load_gallery(engine, among), cut.vector)
    return among.filter(pk=verdict.person_id).first() if verdict.person_id else None


def _refuse_if_erased(person: Person) -> None:
    """Locks the row too, so that on PostgreSQL nothing new can refer to it meanwhile."""
    if Person.objects.select_for_update().filter(pk=person.pk).first() is None:
        raise Refusal("This person has just been erased.")


def _origin(name: str, digest: str) -> str:
    return hashlib.sha256(f"{digest}{name}".encode()).hexdigest()

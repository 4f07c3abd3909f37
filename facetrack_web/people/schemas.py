"""What the API for people takes and answers."""

import base64
from datetime import datetime

from django.urls import reverse
from ninja import Field, Schema

from enrollment.engine import current_stamp
from enrollment.faces import thumbnail
from enrollment.models import AuditEntry, Person, Photo
from enrollment.people import Enrolled
from tracking.arrays import Image
from tracking.portraits import Portrait


class FaceChoice(Schema):
    face: int | None = Field(
        None, ge=0, le=999, description="Which face, by its place in the answer of /api/portraits."
    )


class NewPerson(FaceChoice):
    name: str
    consent: bool = Field(False, description="True confirms that the person agrees.")
    reuse: bool = Field(
        False,
        description="Pass over a file that came under this name before, and add the photo to a "
        "person of this name if it shows their face.",
    )


class NewName(Schema):
    name: str


class Named(Schema):
    id: int
    name: str


class PhotoOut(Schema):
    id: int
    added_at: datetime
    url: str
    thumbnail: str
    usable: bool = Field(description="False if the current engine finds no face in it.")

    @staticmethod
    def resolve_url(photo: Photo) -> str:
        return reverse("api:photo", args=[photo.pk])

    @staticmethod
    def resolve_thumbnail(photo: Photo) -> str:
        return _thumbnail_url(photo.pk)

    @staticmethod
    def resolve_usable(photo: Photo) -> bool:
        return not photo.vectors.filter(stamp=current_stamp(), floats=None).exists()


class PersonInList(Named):
    photo_count: int
    thumbnail: str | None

    @staticmethod
    def resolve_photo_count(person: Person) -> int:
        return len(person.photos.all())

    @staticmethod
    def resolve_thumbnail(person: Person) -> str | None:
        return next((_thumbnail_url(photo.pk) for photo in person.photos.all()), None)


class PersonOut(PersonInList):
    consent_by: str
    consent_at: datetime
    photos: list[PhotoOut]


class EnrolledOut(Schema):
    id: int = Field(description="The person's.")
    name: str
    photo_id: int
    thumbnail: str
    new_person: bool
    new_photo: bool
    resembles: Named | None = Field(description="Someone else who seems to have the same face.")

    @classmethod
    def of(cls, enrolled: Enrolled) -> "EnrolledOut":
        return cls(
            id=enrolled.person.pk,
            name=enrolled.person.name,
            photo_id=enrolled.photo.pk,
            thumbnail=_thumbnail_url(enrolled.photo.pk),
            new_person=enrolled.new_person,
            new_photo=enrolled.new_photo,
            resembles=Named.from_orm(enrolled.resembles) if enrolled.resembles else None,
        )


class PortraitOut(Schema):
    x: float
    y: float
    w: float
    h: float
    quality: float = Field(description="From 0 to 1.")
    hints: list[str] = Field(description="closer, face the camera, more light, hold still")
    prominent: bool = Field(description="False for a bystander.")
    thumbnail: str = Field(description="A data: URL.")

    @classmethod
    def of(cls, portrait: Portrait, image: Image) -> "PortraitOut":
        jpeg = base64.b64encode(thumbnail(image, portrait.box)).decode()
        return cls(
            **portrait.box._asdict(),
            quality=portrait.quality,
            hints=list(portrait.hints),
            prominent=portrait.prominent,
            thumbnail=f"data:image/jpeg;base64,{jpeg}",
        )


class PortraitsOut(Schema):
    faces: list[PortraitOut] = Field(description="The most prominent first.")
    problem: str | None = Field(description="Why there is none.")


class GalleryOut(Schema):
    engine: str
    stamp: str
    photos: int
    waiting: int = Field(description="Photos that a job has yet to embed for this engine.")
    unusable: int = Field(description="Photos in which this engine finds no face.")
    error: str = Field(description="Why the last build failed, if it did.")


class AuditEntryOut(Schema):
    id: int
    time: datetime
    action: AuditEntry.Action
    description: str = Field(alias="get_action_display")
    user_id: int | None = Field(description="Null for the command line.")
    user_name: str | None = Field(description="Null if there is no such user now.")
    person_id: int | None
    person_name: str | None = Field(description="Null once the person is erased.")


def _thumbnail_url(photo_id: int) -> str:
    return reverse("api:thumbnail", args=[photo_id])

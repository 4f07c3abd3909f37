"""The use cases on cameras."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from enrollment.names import clean_name
from facetrack_web.accounts.models import Token, User
from facetrack_web.accounts.tokens import create_token
from facetrack_web.live.models import Camera


def with_state(streaming: set[int]) -> QuerySet[Camera]:
    """All cameras, each with `paired` and `streaming`."""
    return Camera.objects.annotate(
        paired=Exists(Token.objects.filter(camera=OuterRef("pk"))),
        streaming=Exists(Camera.objects.filter(pk=OuterRef("pk"), pk__in=streaming)),
    )


def add(name: str) -> Camera:
    return Camera.objects.create(name=clean_name(name))


def rename(camera: Camera, name: str) -> None:
    camera.name = clean_name(name)
    Camera.objects.filter(pk=camera.pk).update(name=camera.name)


@transaction.atomic
def remove(camera: Camera) -> None:
    """Its sightings stay until they expire."""
    unpair(camera)
    camera.delete()


@transaction.atomic
def pair(camera: Camera, user: User) -> str:
    """The secret of a new pairing, which ends any earlier one."""
    unpair(camera)
    return create_token(user, f"Paired with {camera}", camera=camera.pk)[1]


def unpair(camera: Camera) -> None:
    Token.objects.filter(camera=camera.pk).delete()

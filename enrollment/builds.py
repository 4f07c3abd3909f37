"""When the Celery job that builds the gallery runs, and how far it has got."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from enrollment.engine import current_engine_name, current_stamp
from enrollment.gallery import photos_to_embed
from enrollment.jobs import Status
from enrollment.models import GalleryBuild, Photo, Vector

RETRY_FAILED_AFTER = timedelta(minutes=5)


@dataclass(frozen=True)
class GalleryStatus:
    engine: str
    stamp: str
    photos: int
    waiting: int
    unusable: int
    error: str


def request_gallery_build() -> None:
    """The worker embeds with its own engine, which need not be this process's."""
    build, is_new = GalleryBuild.objects.get_or_create(pk=1)
    if is_new or not build.is_active:
        build.enqueue()


def build_if_stale() -> None:
    """Notices a change of engine or weights, and a photo that came just as a build ended."""
    just_failed = GalleryBuild.objects.filter(
        status=Status.FAILED, finished_at__gt=timezone.now() - RETRY_FAILED_AFTER
    )
    if photos_to_embed(current_stamp()).exists() and not just_failed.exists():
        request_gallery_build()


def gallery_status() -> GalleryStatus:
    stamp = current_stamp()
    return GalleryStatus(
        engine=current_engine_name(),
        stamp=stamp,
        photos=Photo.objects.count(),
        waiting=photos_to_embed(stamp).count(),
        unusable=Vector.objects.filter(stamp=stamp, floats=None).count(),
        error=GalleryBuild.objects.values_list("error", flat=True).first() or "",
    )

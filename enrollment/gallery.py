"""The gallery: every photo's vector under one engine's stamp."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from enrollment.models import GalleryVersion, Person, Photo, Vector
from tracking.arrays import Floats
from tracking.engines import Engine
from tracking.identity.gallery import Gallery
from tracking.media import MediaError, read_photo
from tracking.portraits import PortraitError, embed_portrait
from tracking.results import Box

logger = logging.getLogger(__name__)

FLOAT = np.dtype("<f4")
# Each batch makes every tracker load the gallery again.
BATCH = 50


def gallery_version() -> int:
    """Changes whenever the gallery does. Read it before loading, so that no change is missed."""
    return GalleryVersion.objects.values_list("number", flat=True).first() or 0


@contextmanager
def changing_gallery() -> Iterator[None]:
    """A transaction that raises the version. Its lock on that row makes changes take turns."""
    with transaction.atomic():
        GalleryVersion.objects.update_or_create(
            pk=1, defaults={"number": F("number") + 1}, create_defaults={"number": 1}
        )
        yield


def load_gallery(engine: Engine, among: QuerySet[Person] | None = None) -> Gallery:
    """What has been embedded for this engine so far, of everyone or of some people."""
    usable = Vector.objects.filter(stamp=engine.stamp, floats__isnull=False)
    if among is not None:
        usable = usable.filter(photo__person__in=among)
    rows = list(usable.values_list("photo__person", "photo__person__name", "floats"))
    if not rows:
        return Gallery.empty(engine.stamp)
    ids, names, blobs = zip(*rows, strict=True)
    vectors = np.frombuffer(bytearray().join(blobs), FLOAT).reshape(len(rows), -1)
    return Gallery(engine.stamp, ids, vectors, dict(zip(ids, names, strict=True)), engine.backend)


def updated_gallery(engine: Engine) -> Gallery:
    update_gallery(engine)
    return load_gallery(engine)


def photos_to_embed(stamp: str) -> QuerySet[Photo]:
    return Photo.objects.exclude(Exists(Vector.objects.filter(photo=OuterRef("pk"), stamp=stamp)))


def update_gallery(
    engine: Engine, report: Callable[[int, int], object] = lambda done, total: None
) -> None:
    """Embed the photos that have no vector from this engine yet. Safe to run twice at once."""
    missing = photos_to_embed(engine.stamp)
    done, total = 0, missing.count()
    while batch := list(missing[:BATCH]):
        vectors = {}
        for photo in batch:
            vectors[photo.pk] = _embed(engine, photo)
            done += 1
            report(done, max(done, total))
        with changing_gallery():
            still_there = Photo.objects.filter(pk__in=vectors).values_list("pk", flat=True)
            save_vectors(engine.stamp, {pk: vectors[pk] for pk in still_there})


def save_vectors(stamp: str, by_photo: dict[int, Floats | None]) -> None:
    """Call it inside `changing_gallery`."""
    blobs = {pk: v if v is None else v.astype(FLOAT).tobytes() for pk, v in by_photo.items()}
    rows = [Vector(photo_id=pk, stamp=stamp, floats=blob) for pk, blob in blobs.items()]
    Vector.objects.bulk_create(rows, ignore_conflicts=True)


def _embed(engine: Engine, photo: Photo) -> Floats | None:
    try:
        with photo.picture.open("rb") as file:
            return embed_portrait(engine, read_photo(file), Box(*photo.box))
    except (FileNotFoundError, MediaError, PortraitError) as error:
        logger.warning("%s is left out of the gallery: %s", photo, error)
        return None

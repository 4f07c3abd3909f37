"""Stored files that come and go with their rows, even across a crash."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from enrollment.errors import refusing_full_disk
from enrollment.models import DiscardedFile

_LONGEST_SAVE = timedelta(hours=1)


@contextmanager
def storing(folder: str, suffix: str, *files: "File[bytes]") -> Iterator[list[str]]:
    """Save files, and yield their names inside a transaction. They stay only if it commits."""
    names = [f"{folder}/{uuid.uuid4().hex}{suffix}" for _ in files]
    with refusing_full_disk():
        due = timezone.now() + _LONGEST_SAVE
        DiscardedFile.objects.bulk_create(DiscardedFile(name=name, due=due) for name in names)
        try:
            for name, file in zip(names, files, strict=True):
                default_storage.save(name, file)
            with transaction.atomic():
                yield names
                DiscardedFile.objects.filter(name__in=names).delete()
        except BaseException:
            for name in names:
                default_storage.delete(name)
            raise


def storing_jpegs(folder: str, *contents: bytes) -> AbstractContextManager[list[str]]:
    return storing(folder, ".jpg", *(ContentFile(content) for content in contents))


def discard(names: Iterable[str]) -> None:
    """Delete these files once the current transaction has committed."""
    DiscardedFile.objects.bulk_create(DiscardedFile(name=name) for name in names if name)
    transaction.on_commit(delete_discarded, robust=True)


def delete_discarded() -> None:
    due = DiscardedFile.objects.filter(due__lte=timezone.now())
    while batch := dict(due.values_list("pk", "name")[:500]):
        for name in batch.values():
            default_storage.delete(name)
        DiscardedFile.objects.filter(pk__in=batch).delete()

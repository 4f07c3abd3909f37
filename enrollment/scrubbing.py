"""Removing every trace of deleted rows from SQLite's files."""

import logging
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from enrollment.models import PendingScrub

logger = logging.getLogger(__name__)

_RETRY_AFTER = timedelta(minutes=1)


def scrub_after_commit() -> None:
    """The row makes housekeeping finish the work if this process cannot."""
    if connection.vendor == "sqlite":
        PendingScrub.objects.create(due=timezone.now() + _RETRY_AFTER)
        transaction.on_commit(_scrub)


def scrub_if_overdue() -> None:
    overdue = PendingScrub.objects.filter(due__lte=timezone.now())
    if overdue.exists() and overdue.update(due=timezone.now() + _RETRY_AFTER):
        _scrub()


def _scrub() -> None:
    covered = list(PendingScrub.objects.values_list("pk", flat=True))
    try:
        with connection.cursor() as cursor:
            # secure_delete zeroes a deleted row, but not the stale copies that were left behind
            # when it moved between pages. Only rewriting the file removes those.
            cursor.execute("VACUUM")
            blocked, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not blocked:
            PendingScrub.objects.filter(pk__in=covered).delete()
    except DatabaseError as error:
        logger.warning("Scrubbing the database after an erasure will be tried again: %s", error)

"""Periodic work. Each Celery worker runs it on a thread, so that no job can hold it up."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import close_old_connections

from enrollment.signals import housekeeping
from facetrack_web.operations.health import database_answers

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 2.0
_ABANDONED_SECONDS = 6 * 3600


def start_housekeeping(**kwargs: Any) -> None:
    threading.Thread(target=_run_rounds, name="housekeeping", daemon=True).start()


def remove_abandoned_uploads(**kwargs: Any) -> None:
    """Removes what killed processes left. Only Django's files: the folder may predate them."""
    for path in settings.FILE_UPLOAD_TEMP_DIR.glob("tmp*.upload*"):
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                path.unlink()


def _run_rounds() -> None:
    was_reachable = True
    while True:
        if is_reachable := database_answers():
            housekeeping.send_robust(sender=None)  # Logs a receiver's error, and goes on.
        elif was_reachable:
            logger.warning("The database cannot be reached; waiting for it")
        was_reachable = is_reachable
        close_old_connections()
        time.sleep(_ROUND_SECONDS)

"""Celery looks here for this app's tasks, and so connects its periodic work."""

from typing import Any

from django.dispatch import receiver

from enrollment.builds import build_if_stale
from enrollment.files import delete_discarded
from enrollment.jobs.dispatch import run_next_job
from enrollment.scrubbing import scrub_if_overdue
from enrollment.signals import housekeeping

__all__ = ["run_next_job"]


@receiver(housekeeping)
def finish_what_was_left(**_: Any) -> None:
    delete_discarded()
    scrub_if_overdue()
    build_if_stale()

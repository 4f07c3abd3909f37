"""Celery's part. A message only says "look at this table", so it may get lost or come twice."""

import logging
from datetime import timedelta
from typing import Any

from celery import shared_task
from celery.signals import worker_shutting_down
from django.apps import apps
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone
from kombu.exceptions import OperationalError

from enrollment.jobs.models import Job
from enrollment.jobs.running import run_here, shutting_down
from enrollment.signals import housekeeping

logger = logging.getLogger(__name__)

ANNOUNCE_AGAIN_AFTER = timedelta(seconds=5)


@shared_task(name="run_next_job")  # type: ignore[untyped-decorator]
def run_next_job(label: str) -> None:
    model = apps.get_model(label)
    while (job := model.claimable().first()) and not run_here(job):
        pass
    # Through the broker, so that the other kinds of job on this queue get their turn.
    if model.claimable().exists():
        wake_a_worker(model)


def wake_a_worker(model: type[Job]) -> None:
    try:
        run_next_job.apply_async([model._meta.label], queue=model.queue, retry=False)
    except (OperationalError, OSError):
        logger.warning("The broker cannot be reached; a %s waits for it", model._meta.label)


@receiver(housekeeping)
def sweep(**_: Any) -> None:
    """Wake a worker for jobs whose message was lost, or whose worker has died."""
    now = timezone.now()
    overdue = Q(announced_at=None) | Q(announced_at__lt=now - ANNOUNCE_AGAIN_AFTER)
    for model in apps.get_models():
        oldest = model.claimable().first() if issubclass(model, Job) else None
        if oldest and oldest.row.filter(overdue).update(announced_at=now):
            wake_a_worker(type(oldest))


@worker_shutting_down.connect  # type: ignore[untyped-decorator]
def hand_jobs_back(**_: Any) -> None:
    shutting_down.set()

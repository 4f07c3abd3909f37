"""A job's row, and the changes that anyone may make to it."""

from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from enrollment.errors import Conflict

if TYPE_CHECKING:
    from enrollment.jobs.running import Run

LEASE = timedelta(seconds=10)
MAX_ATTEMPTS = 3


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Job(models.Model):
    """Workers change these fields at any time, so save a subclass only with `update_fields`."""

    queue: ClassVar[str] = "default"

    status = models.CharField(max_length=9, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True, default="")
    attempts = models.PositiveSmallIntegerField(default=0)
    # Only the run that holds the claim may write. Taking it away is how a run is cancelled.
    claim = models.UUIDField(null=True, editable=False)
    # By the database's clock, which all machines share.
    lease_until = models.DateTimeField(null=True, editable=False)
    announced_at = models.DateTimeField(null=True, editable=False)
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    def work(self, run: "Run") -> None:
        raise NotImplementedError

    @classmethod
    def claimable(cls) -> QuerySet[Self]:
        """Waiting jobs and those whose worker has died, oldest first."""
        abandoned = Q(status=Status.RUNNING, lease_until__lt=Now())
        return cls._base_manager.filter(Q(status=Status.QUEUED) | abandoned).order_by("queued_at")

    @property
    def row(self) -> QuerySet[Self]:
        return self._meta.base_manager.filter(pk=self.pk)

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def seconds_left(self) -> float | None:
        if self.status != Status.RUNNING or self.started_at is None or self.progress <= 0:
            return None
        elapsed = max((timezone.now() - self.started_at).total_seconds(), 0)
        return elapsed * (1 - self.progress) / self.progress

    def enqueue(self) -> None:
        """Queue a saved job from its start. A run that is under way is dropped."""
        from enrollment.jobs.dispatch import wake_a_worker

        self._change(
            self.row,
            status=Status.QUEUED,
            progress=0,
            error="",
            attempts=0,
            claim=None,
            announced_at=timezone.now(),
            queued_at=timezone.now(),
            started_at=None,
            finished_at=None,
        )
        transaction.on_commit(partial(wake_a_worker, type(self)))

    def cancel(self) -> None:
        """Its worker stops within a second, storing nothing. Cancelling twice does no harm."""
        active = self.row.filter(status__in=ACTIVE)
        self._change(active, status=Status.CANCELLED, claim=None, finished_at=timezone.now())
        if self.status != Status.CANCELLED:
            raise Conflict("It has finished already.")

    def _change(self, row: QuerySet[Self], **fields: Any) -> bool:
        if not row.update(**fields):
            return False
        for name, value in fields.items():
            setattr(self, name, value)
        return True

"""One attempt at a job: claiming it, keeping the lease, and recording how it ended."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from enrollment.errors import Refusal, refusing_full_disk
from enrollment.jobs.models import LEASE, MAX_ATTEMPTS, Job, Status

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 0.5
CRASHED = f"Stopped after {MAX_ATTEMPTS} tries: each time, its worker crashed or was killed."
UNEXPECTED = "Something went wrong. The worker's log has the details."

shutting_down = threading.Event()
"""Once set, this process's runs hand their jobs back to the queue."""


class Stopped(Exception):
    """The job was cancelled, deleted or taken over, or the worker is shutting down."""


class Run:
    def __init__(self, job: Job, on_progress: Callable[[float], object] | None = None) -> None:
        self._job = job
        self._row = job.row.filter(claim=job.claim)
        self._on_progress = on_progress
        self._progress = 0.0
        self._lost = False
        self._over = threading.Event()

    def report(self, progress: float) -> None:
        """Note the share that is done. Cheap enough for every frame. Raises `Stopped`."""
        if self._lost or shutting_down.is_set():
            raise Stopped
        self._progress = min(progress, 1.0)
        if self._on_progress:
            self._on_progress(self._progress)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """A transaction that marks the job done. Raises `Stopped` if the claim was lost."""
        with transaction.atomic():
            if not self._end(Status.DONE, progress=1):
                raise Stopped
            yield

    def perform(self) -> None:
        heart = threading.Thread(target=self._keep_lease, name="job lease", daemon=True)
        heart.start()
        try:
            with refusing_full_disk():
                self._job.work(self)
            self._end(Status.DONE, progress=1)
        except Stopped:
            self._hand_back()
        except Refusal as refusal:
            self._end(Status.FAILED, error=str(refusal))
        except (OperationalError, InterfaceError):
            raise  # The database is away. The lease runs out, and the job is tried again.
        except Exception:
            logger.exception("%s %s failed", self._job._meta.label, self._job.pk)
            self._end(Status.FAILED, error=UNEXPECTED)
        except (KeyboardInterrupt, SystemExit):
            self._hand_back()
            raise
        finally:
            self._over.set()
            heart.join()

    def _end(self, status: Status, **fields: Any) -> bool:
        return self._row.update(status=status, claim=None, finished_at=timezone.now(), **fields) > 0

    def _hand_back(self) -> None:
        self._row.update(status=Status.QUEUED, claim=None, progress=0, attempts=F("attempts") - 1)

    def _keep_lease(self) -> None:
        while not self._lost and not self._over.wait(HEARTBEAT_SECONDS):
            try:
                renewed = self._row.update(lease_until=Now() + LEASE, progress=self._progress)
                self._lost = not renewed
            except (DatabaseError, InterfaceError):
                connection.close()  # The next beat connects afresh.
        connection.close()


def run_here(job: Job, on_progress: Callable[[float], object] | None = None) -> bool:
    """Do the job in this process, unless it is over or another has it. `job` is refreshed."""
    claimable = type(job).claimable().filter(pk=job.pk)
    claim = uuid.uuid4()
    # Each is one conditional update, so of several workers exactly one succeeds.
    claimable.filter(attempts__gte=MAX_ATTEMPTS).update(
        status=Status.FAILED, error=CRASHED, claim=None, finished_at=timezone.now()
    )
    claimable.update(
        status=Status.RUNNING,
        claim=claim,
        lease_until=Now() + LEASE,
        attempts=F("attempts") + 1,
        progress=0,
        started_at=timezone.now(),
    )
    claimed = job.row.filter(claim=claim).first()
    if claimed:
        Run(claimed, on_progress).perform()
    if job.row.exists():
        job.refresh_from_db()
    return claimed is not None

"""The rules of a job's row. `tests/facetrack_web/videos/test_faults.py` kills real workers."""

import errno
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from kombu import exceptions as broker

from enrollment.errors import Refusal
from enrollment.jobs import dispatch, run_here, running
from enrollment.models import GalleryBuild, GalleryVersion
from tests.harness.system import wait_until

pytestmark = pytest.mark.django_db(transaction=True)
LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.fixture
def job_that(monkeypatch):
    """`job_that(work)` is a queued job that calls `work(job, run)`."""
    monkeypatch.setattr(running, "HEARTBEAT_SECONDS", 0.01)

    def create(work):
        monkeypatch.setattr(GalleryBuild, "work", work)
        return GalleryBuild.objects.create()

    return create


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(
        dispatch.run_next_job, "apply_async", lambda arguments, **_: messages.extend(arguments)
    )
    return messages


def store_result(job, run):
    with run.finishing():
        GalleryVersion.objects.create()


def test_of_several_workers_exactly_one_gets_a_job(job_that):
    job, start = job_that(store_result), threading.Barrier(4)

    def compete(_):
        start.wait()
        try:
            return run_here(GalleryBuild.objects.get(pk=job.pk))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as workers:
        assert sum(workers.map(compete, range(4))) == 1
    assert GalleryVersion.objects.count() == 1


def test_progress_reaches_the_row_and_the_lease_is_renewed(job_that):
    def work(job, run):
        run.report(0.25)
        wait_until(job.row.filter(progress=0.25, lease_until__gt=job.lease_until).exists)
        job.row.update(started_at=timezone.now() - timedelta(seconds=100))
        seen.append(job.row.get().seconds_left)

    seen = []
    job = job_that(work)
    assert run_here(job)
    assert (job.status, job.progress, job.seconds_left) == ("done", 1, None)
    assert seen == [pytest.approx(300, rel=0.2)]


def test_a_cancelled_job_stops_at_its_next_report(job_that):
    def work(job, run):
        job.row.get().cancel()
        while True:
            run.report(0.5)
            time.sleep(0.01)

    job = job_that(work)
    run_here(job)
    assert job.status == "cancelled"
    assert not run_here(job)


def test_a_worker_that_was_taken_for_dead_stores_nothing(job_that, monkeypatch):
    def work(job, run):
        if job.attempts == 1:
            job.row.update(lease_until=LONG_AGO)
            assert run_here(job.row.get())
        store_result(job, run)

    job = job_that(work)
    monkeypatch.setattr(running, "HEARTBEAT_SECONDS", 1000)
    run_here(job)
    assert (job.status, job.attempts, GalleryVersion.objects.count()) == ("done", 2, 1)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (Refusal("Too little turning."), "Too little turning."),
        (OSError(errno.ENOSPC, "No space left on device"), "disk is full"),
        (KeyError("a bug"), "Something went wrong"),
    ],
)
def test_a_failure_has_a_reason_and_stores_nothing(job_that, error, message):
    def work(job, run):
        with run.finishing():
            GalleryVersion.objects.create()
            raise error

    job = job_that(work)
    run_here(job)
    assert (job.status, GalleryVersion.objects.count()) == ("failed", 0)
    assert message in job.error


def test_a_job_outlasts_a_lost_database(job_that):
    def work(job, run):
        if job.attempts == 1:
            raise OperationalError("the connection was lost")

    job = job_that(work)
    with pytest.raises(OperationalError):
        run_here(job)
    assert not run_here(job)
    job.row.update(lease_until=LONG_AGO)
    assert run_here(job)
    assert job.status == "done"


def test_the_sweeper_announces_a_forgotten_job_once(job_that, sent):
    job = job_that(store_result)
    job.enqueue()
    dispatch.sweep()
    assert sent == ["enrollment.GalleryBuild"]
    job.row.update(announced_at=LONG_AGO)
    dispatch.sweep()
    dispatch.sweep()
    assert len(sent) == 2

    for label in sent:
        dispatch.run_next_job(label)
    assert GalleryVersion.objects.count() == 1


def test_a_job_can_be_queued_while_the_broker_is_down(job_that, monkeypatch):
    def refuse(*arguments, **options):
        raise broker.OperationalError

    monkeypatch.setattr(dispatch.run_next_job, "apply_async", refuse)
    job = job_that(store_result)
    job.enqueue()
    assert list(GalleryBuild.claimable()) == [job]

"""Celery workers: a process for each queue, so that an enrollment never waits behind a video."""

import os
from contextlib import AbstractContextManager

from facetrack_web.celery import app
from facetrack_web.celery_config import task_queues
from facetrack_web.operations.children import running_children


def workers_for_all_queues() -> AbstractContextManager[None]:
    return running_children([["worker", "--queue", queue, "--child"] for queue in task_queues])


def work_on(queue: str) -> None:
    # The checks import every view, which a worker has no use for.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Celery warns about running as root for the sake of pickled messages, which it never gets.
    os.environ["C_FORCE_ROOT"] = "1"
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={queue}",
            f"--hostname={queue}-{os.getpid()}@%h",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )

"""Celery workers: a process for each queue, so that an enrollment never waits behind a video."""

import os
import warnings
from contextlib import AbstractContextManager

from facetrack_web.celery import app
from facetrack_web.celery_config import task_queues
from facetrack_web.operations.children import running_children


def workers_for_all_queues() -> AbstractContextManager[None]:
    return running_children([["worker", "--queue", queue, "--child"] for queue in task_queues])


def work_on(queue: str) -> None:
    # The checks import every view, which a worker has no use for.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Under root this would bury the set-up link, and it points to an option that `serve` lacks.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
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

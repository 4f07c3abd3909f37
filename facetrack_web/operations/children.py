"""Child commands that are restarted when they crash, and that never outlive their parent.

A child's standard input is a pipe from its parent. The child ends when that pipe closes, which the
system sees to even if the parent is killed.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings

logger = logging.getLogger(__name__)

_GRACE_SECONDS = 4.0
_RESTART_SECONDS = 1.0


@contextmanager
def running_children(commands: list[list[str]]) -> Iterator[None]:
    stopping = threading.Event()
    keepers = [threading.Thread(target=_keep, args=(command, stopping)) for command in commands]
    try:
        for keeper in keepers:
            keeper.start()
        yield
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join()


def end_with_parent() -> None:
    """In a child: stop as on SIGTERM when the parent goes, and by force if that takes long."""

    def wait_for_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Makes Ctrl-C and SIGTERM alike leave the block quietly."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def _keep(command: list[str], stopping: threading.Event) -> None:
    # A checkout is not installed, and the working folder may be any.
    paths = list(filter(None, [str(settings.FRONTEND.parent), os.environ.get("PYTHONPATH")]))
    while not stopping.is_set():
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "facetrack_web", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # Celery's farewells. The log goes to standard error.
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
            start_new_session=True,  # Ctrl-C is for the parent alone.
        )
        while child.poll() is None and not stopping.wait(0.2):
            pass
        try:
            child.communicate(timeout=_GRACE_SECONDS + 1)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
        if not stopping.wait(_RESTART_SECONDS):
            logger.warning(
                "`%s` ended with %s; restarting it.", " ".join(command), child.returncode
            )

"""Ports, programs and waiting."""

import os
import shutil
import socket
import time

import pytest

PATIENCE = 90  # Seconds. Generous, because tests must pass on a loaded machine.


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what="the condition", timeout=PATIENCE, interval=0.1):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"Waited {timeout} s for {what}.")
        time.sleep(interval)
    return value


def find_program(*names, folders=()):
    """The first of these programs. Without any, a test is skipped, but in CI it fails."""
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not installed")

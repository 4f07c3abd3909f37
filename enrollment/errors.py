"""Errors whose message is meant for the user."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError


class Refusal(Exception):
    """The request cannot be met, and nothing was stored. The message names the cause."""

    status = 422


class Conflict(Refusal):
    """The request does not fit the present state of what it names."""

    status = 409


class DiskFull(Refusal):
    status = 507

    def __init__(self) -> None:
        super().__init__("The server's disk is full. Free some space and try again.")


def is_full_disk(error: BaseException) -> bool:
    """Whether the file system, SQLite or PostgreSQL ran out of space."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return isinstance(error, DatabaseError) and (
        getattr(error.__cause__, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error.__cause__, "sqlstate", None) == "53100"
    )


@contextmanager
def refusing_full_disk() -> Iterator[None]:
    try:
        yield
    except (OSError, DatabaseError) as error:
        if is_full_disk(error):
            raise DiskFull from error
        raise

"""Tools for loops that must outlast an outage of Redis or the database."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django.db import connection

logger = logging.getLogger(__name__)

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Trouble:
    """Suppresses errors, and logs only the first of a run of them, and the recovery."""

    def __init__(self, activity: str, errors: tuple[type[Exception], ...] = (Exception,)) -> None:
        self._activity = activity
        self._errors = errors
        self._is_failing = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is not None and not isinstance(error, self._errors):
            return False
        if error and not self._is_failing:
            logger.warning("%s fails, and will be tried again: %r", self._activity, error)
        elif not error and self._is_failing:
            logger.info("%s works again.", self._activity)
        self._is_failing = error is not None
        return True


async def repeat(activity: str, seconds: float, step: Callable[[], Awaitable[None]]) -> None:
    trouble = Trouble(activity)
    while True:
        await asyncio.sleep(seconds)
        with trouble:
            await step()


class DatabaseThread:
    """A thread for one kind of query, so that it neither waits for nor holds up any other.

    It keeps its connection, because opening one costs several times what a poll does.
    """

    def __init__(self, name: str) -> None:
        self._executor = ThreadPoolExecutor(1, name)

    async def run(self, query: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        def run_on_live_connection() -> Result:
            if connection.connection is not None and not connection.is_usable():
                connection.close()
            return query(*arguments)

        return await asyncio.wrap_future(self._executor.submit(run_on_live_connection))

"""What the live app runs for as long as a web process does."""

import asyncio

from django.conf import settings

from enrollment.engine import current_engine
from facetrack_web.live.pauses import shorten_pauses
from facetrack_web.live.relay.switchboard import switchboard
from facetrack_web.live.worker.service import Worker

_stopping = asyncio.Event()
_tasks: dict[str, asyncio.Task[None]] = {}


async def start() -> None:
    """Called on the server's event loop, before the first request."""
    if not settings.REDIS_URL:
        _tasks["worker"] = asyncio.create_task(Worker(current_engine()).run(_stopping))
    _tasks["switchboard"] = asyncio.create_task(switchboard.run())
    shorten_pauses()


async def stop() -> None:
    """Called on the server's event loop, after the last socket has closed."""
    _stopping.set()
    if "worker" in _tasks:
        await _tasks["worker"]
    await switchboard.link.flush()
    _tasks["switchboard"].cancel()

import asyncio
import signal
from typing import Any

import uvloop
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from enrollment.engine import current_engine
from facetrack_web.live.pauses import shorten_pauses
from facetrack_web.live.worker.service import Worker
from tracking.engines import Engine


class Command(BaseCommand):
    help = "Run a tracking worker, for use with REDIS_URL. On SIGTERM it hands its cameras over."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL. Without Redis, `serve` does the tracking itself.")
        engine = current_engine()
        self.stdout.write(f"Tracking with the {engine.name} engine on the {engine.backend.name}.")
        self.stdout.flush()
        shorten_pauses()
        uvloop.run(_work(engine))


async def _work(engine: Engine) -> None:
    stop = asyncio.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(signal_number, stop.set)
    await Worker(engine).run(stop)

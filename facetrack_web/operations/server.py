"""The web server, with the Celery workers beside it when there is no Redis."""

import socket
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from django.conf import settings

from facetrack_web.operations.children import until_interrupted
from facetrack_web.operations.workers import workers_for_all_queues

SOCKET_MESSAGE_BYTES = 4 * 1024 * 1024


def serve(host: str, port: int, certificate: Path | None, on_ready: Callable[[], None]) -> None:
    """Run until Ctrl-C or SIGTERM."""
    config = uvicorn.Config(
        "facetrack_web.asgi:application",
        host=host,
        port=port,
        ssl_certfile=certificate,
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=SOCKET_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # JPEG does not deflate.
        timeout_graceful_shutdown=3,
    )
    with until_interrupted(), ExitStack() as workers:

        class Server(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                if not settings.REDIS_URL:
                    workers.enter_context(workers_for_all_queues())
                on_ready()

        Server(config).run()

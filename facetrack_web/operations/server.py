"""The web server, with the Celery workers beside it when there is no Redis."""

import socket
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from django.conf import settings

from enrollment.errors import Refusal
from facetrack_web.operations.children import until_interrupted
from facetrack_web.operations.workers import workers_for_all_queues

SOCKET_MESSAGE_BYTES = 4 * 1024 * 1024


def serve(host: str, port: int, certificate: Path | None, on_ready: Callable[[], None]) -> None:
    """Run until Ctrl-C or SIGTERM."""
    _refuse_unusable(host, port)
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


def _refuse_unusable(host: str, port: int) -> None:
    """Uvicorn finds out only after the engine has loaded, and offers no advice."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise Refusal(f"{error.strerror}. Choose another --host or --port.") from None

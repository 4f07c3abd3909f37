"""Sends each kind of ASGI connection to the part that handles it."""

import gc
from importlib import import_module
from importlib.resources import files
from typing import Any

from channels.routing import ProtocolTypeRouter
from django.conf import settings
from servestatic import ServeStaticASGI

from facetrack_web.accounts.body_gate import BodyGate
from facetrack_web.accounts.socket_gate import SocketGate
from facetrack_web.asgi_types import Application, Receive, Scope, Send
from facetrack_web.live import lifespan
from facetrack_web.live.routing import websocket_urlpatterns


def route_protocols(django_application: Any) -> Application:
    http = ServeStaticASGI(BodyGate(django_application), max_age=0, allow_all_origins=False)
    for folder in (settings.FRONTEND / "static", files("ninja") / "static"):
        http.add_files(str(folder), prefix=settings.STATIC_URL)
    router: Application = ProtocolTypeRouter(
        {"http": http, "websocket": SocketGate(websocket_urlpatterns), "lifespan": _lifespan}
    )
    return router


async def _lifespan(scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    import_module(settings.ROOT_URLCONF)  # Or the first request would wait for every view to load.
    await lifespan.start()
    gc.freeze()  # Or each full collection would stop the server for 0.1 s, to walk all this.
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await lifespan.stop()
    await send({"type": "lifespan.shutdown.complete"})

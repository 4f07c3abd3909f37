"""Lets the ASGI gates ask about a connection before Django's handler has seen it."""

import io
from importlib import import_module

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest

from facetrack_web.asgi_types import Scope


def request_without_body(scope: Scope) -> ASGIRequest:
    scheme = scope["scheme"].replace("ws", "http")
    request = ASGIRequest({"method": "GET", **scope, "scheme": scheme}, io.BytesIO())
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    return request

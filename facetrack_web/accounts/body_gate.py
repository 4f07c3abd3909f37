"""Checks login and size before a request's body is read.

Django's ASGI handler writes the whole body to disk before any middleware runs.
"""

import shutil
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.urls import Resolver404, resolve

from enrollment.errors import DiskFull, is_full_disk
from facetrack_web.accounts.access import SMALL_BODY_BYTES, Denied, rule_of
from facetrack_web.accounts.middleware import denied_response
from facetrack_web.accounts.scopes import request_without_body
from facetrack_web.asgi_types import Message, Receive, Scope, Send
from facetrack_web.errors import DATABASE_DOWN, NOT_FOUND

# Django keeps a body this small in memory, so the middleware's check comes soon enough.
_HARMLESS_BYTES = 64 * 1024
_DISK_FULL = str(DiskFull())


class BodyGate:
    def __init__(self, django: Any) -> None:
        self._django = django

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        declared = int(headers.get(b"content-length", 0))
        if declared <= _HARMLESS_BYTES and b"transfer-encoding" not in headers:
            await self._django(scope, receive, send)
            return
        request = request_without_body(scope)
        try:
            limit = await database_sync_to_async(_admit, thread_sensitive=False)(request, declared)
            await self._django(scope, _limited(scope, receive, limit), send)
            return
        except Denied as error:
            denial = error
        except OSError as error:
            if not is_full_disk(error):
                raise
            denial = Denied(DiskFull.status, _DISK_FULL)
        response = await database_sync_to_async(denied_response)(request, denial)
        response["Content-Length"] = len(response.content)
        await self._django.send_response(response, send)


def _admit(request: HttpRequest, declared: int) -> int:
    """The most bytes that this request may send."""
    try:
        match = resolve(request.path_info)
        rule = rule_of(match.func, request.method or "")
        rule.admit(request, match.kwargs)
    except Resolver404:
        raise Denied(404, NOT_FOUND) from None
    except DatabaseError:
        raise Denied(503, DATABASE_DOWN) from None
    if declared > rule.max_body:
        raise _too_large(rule.max_body)
    # An upload is on disk twice for a moment: as the raw body, and as the file parsed from it.
    free = shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free
    if declared > SMALL_BODY_BYTES and 2 * declared > free:
        raise Denied(DiskFull.status, _DISK_FULL)
    return rule.max_body


def _limited(scope: Scope, receive: Receive, limit: int) -> Receive:
    """For a chunked body, whose size shows only as it arrives."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        if not message.get("more_body") and b"content-length" not in dict(scope["headers"]):
            # Without a length, Django would take a form's body to be empty.
            scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % received)]
        return message

    return receive_within_limit


def _too_large(limit: int) -> Denied:
    return Denied(413, f"The upload is too large: the limit is {filesizeformat(limit)}.")

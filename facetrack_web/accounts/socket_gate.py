"""Admits a WebSocket by its consumer's rule, and closes it when the rule no longer holds."""

import asyncio
import contextlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db import Error as DatabaseError
from django.http import HttpRequest
from django.urls import URLPattern

from facetrack_web.accounts.access import Caller, Denied, Rule, rule_of
from facetrack_web.accounts.callers import bearer_secret
from facetrack_web.accounts.scopes import request_without_body
from facetrack_web.asgi_types import Message, Receive, Scope, Send

ACCESS_ENDED = 4401
# Asking the database sees every cause, also a change made by a command or on another machine.
_RECHECK_SECONDS = 1.0


@dataclass(eq=False)
class _Socket:
    scope: Scope
    rule: Rule
    arguments: dict[str, Any]
    receive_from_client: Receive
    send_to_client: Send
    is_closed: bool = False
    closing: asyncio.Task[None] | None = None

    def admit(self) -> Caller | None:
        request = request_without_body(self.scope)
        if not _has_own_origin(request):
            raise Denied(403, "The socket was opened from another site.")
        return self.rule.admit(request, self.arguments)

    @property
    def claim(self) -> Hashable:
        """Sockets with equal claims stand or fall together, so one check serves them all."""
        headers = dict(self.scope["headers"])
        cookie = headers.get(b"cookie")
        camera = self.arguments.get("camera_id") if self.scope["caller"].camera else None
        return headers.get(b"authorization"), cookie, self.rule, camera

    async def send(self, message: Message) -> None:
        if not self.is_closed:
            self.is_closed = message["type"] == "websocket.close"
            await self.send_to_client(message)

    async def receive(self) -> Message:
        while True:
            message = await self.receive_from_client()
            if not (self.closing and message["type"] == "websocket.receive"):
                return message

    def revoke(self) -> None:
        """Nothing passes from now on. The goodbye may wait for ever on a client that reads none."""
        if not self.is_closed:
            self.is_closed = True
            self.closing = asyncio.create_task(self._say_goodbye())

    async def _say_goodbye(self) -> None:
        with contextlib.suppress(OSError):  # The client has just left.
            await self.send_to_client({"type": "websocket.close", "code": ACCESS_ENDED})


class SocketGate:
    def __init__(self, patterns: list[URLPattern]) -> None:
        self._patterns = patterns
        self._open: set[_Socket] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].removeprefix("/")
        match = next(filter(None, (pattern.resolve(path) for pattern in self._patterns)), None)
        try:
            if match is None:
                raise Denied(404, "There is no such socket.")
            socket = _Socket({**scope}, rule_of(match.func), match.kwargs, receive, send)
            caller = await database_sync_to_async(socket.admit, thread_sensitive=False)()
        except (Denied, DatabaseError):
            await receive()
            return await send({"type": "websocket.close"})
        socket.scope.update(caller=caller, url_route={"args": match.args, "kwargs": match.kwargs})
        self._open.add(socket)
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await match.func(socket.scope, socket.receive, socket.send)
        finally:
            self._open.discard(socket)
            if socket.closing:
                socket.closing.cancel()

    async def _watch(self) -> None:
        while self._open:
            await asyncio.sleep(_RECHECK_SECONDS)
            sockets = list(self._open)
            with contextlib.suppress(DatabaseError):  # An outage revokes nobody.
                ended = await database_sync_to_async(_ended, thread_sensitive=False)(sockets)
                for socket in self._open.intersection(ended):
                    socket.revoke()


def _ended(sockets: list[_Socket]) -> list[_Socket]:
    denied = set()
    for claim, socket in {socket.claim: socket for socket in sockets}.items():
        try:
            socket.admit()
        except Denied:
            denied.add(claim)
    return [socket for socket in sockets if socket.claim in denied]


def _has_own_origin(request: HttpRequest) -> bool:
    """Compares scheme, host and port: browsers send cookies to every port of a host."""
    try:
        own = f"{request.scheme}://{request.get_host()}"
    except DisallowedHost:
        return False
    if "Origin" not in request.headers:
        return bearer_secret(request) is not None
    return request.headers["Origin"] in {own, settings.FACETRACK_URL or own}

"""The live sockets. `docs/live.md` describes their protocols."""

import asyncio

from channels.consumer import AsyncConsumer
from pydantic import ValidationError

from facetrack_web.accounts.access import Role, allow
from facetrack_web.asgi_types import Receive, Scope, Send
from facetrack_web.live.protocol import Closing
from facetrack_web.live.relay.audience import Viewer
from facetrack_web.live.relay.outbox import Outbox
from facetrack_web.live.relay.switchboard import switchboard
from facetrack_web.live.schemas import ViewRequest


class LiveConsumer(AsyncConsumer):  # type: ignore[misc]
    """Replaces Channels' loop, which for each message makes a task and visits a shared thread."""

    outbox_capacity = 1

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope = scope
        self.outbox = Outbox(self.outbox_capacity)
        self.camera: int = scope["url_route"]["kwargs"].get("camera_id")
        await receive()
        is_found = self.camera is None or await switchboard.existing({self.camera})
        if not is_found:
            return await send({"type": "websocket.close"})
        await send({"type": "websocket.accept"})
        delivery = asyncio.create_task(self.outbox.deliver(send))
        self.opened()
        try:
            while (message := await receive())["type"] == "websocket.receive":
                self.received(message.get("bytes") or b"", message.get("text") or "")
        finally:
            delivery.cancel()
            self.closed()

    def opened(self) -> None:
        raise NotImplementedError

    def received(self, data: bytes, text: str) -> None:
        pass

    def closed(self) -> None:
        raise NotImplementedError


@allow(Role.OPERATOR, paired=True)
class CameraConsumer(LiveConsumer):
    outbox_capacity = 16

    def opened(self) -> None:
        # With names, whoever holds a pairing link could look up any face.
        is_paired = self.scope["caller"].camera is not None
        self.stream = switchboard.open_stream(self.camera, self.outbox, with_names=not is_paired)

    def received(self, data: bytes, text: str) -> None:
        self.stream.offer(data)

    def closed(self) -> None:
        switchboard.close_stream(self.stream)


@allow(Role.VIEWER)
class ViewConsumer(LiveConsumer):
    def opened(self) -> None:
        self.viewer = Viewer(self.camera, self.outbox)
        switchboard.audience.add(self.viewer)

    def received(self, data: bytes, text: str) -> None:
        try:
            request = ViewRequest.model_validate_json(text)
        except ValidationError:
            self.outbox.close(Closing.BAD_REQUEST, 'Send {"motion": bool, "track": int or null}.')
        else:
            self.viewer.ask(request.motion, request.track)

    def closed(self) -> None:
        switchboard.audience.remove(self.viewer)


@allow(Role.VIEWER)
class EventsConsumer(LiveConsumer):
    outbox_capacity = 1000

    def opened(self) -> None:
        switchboard.add_listener(self.outbox)

    def closed(self) -> None:
        switchboard.remove_listener(self.outbox)

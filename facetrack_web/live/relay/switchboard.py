"""Connects this web process's sockets with the trackers."""

import asyncio

from django.conf import settings

from facetrack_web.live.link import Link
from facetrack_web.live.messages import BEAT_SECONDS, Claim, Group, Message
from facetrack_web.live.models import Camera
from facetrack_web.live.protocol import Closing
from facetrack_web.live.relay.audience import Audience
from facetrack_web.live.relay.outbox import Outbox
from facetrack_web.live.relay.roster import Roster
from facetrack_web.live.relay.stream import Stream
from facetrack_web.live.schemas import StatusEvent
from facetrack_web.live.upkeep import DatabaseThread, repeat

_STATUS_SECONDS = 1.0
_CAMERA_CHECK_SECONDS = 1.0


class Switchboard:
    def __init__(self) -> None:
        self.link = Link(Group.WEB, self._handle)
        self.roster = Roster(expects_several=bool(settings.REDIS_URL))
        self.audience = Audience(self.link)
        self._streams: dict[str, Stream] = {}
        self._listeners: set[Outbox] = set()
        self._database = DatabaseThread("cameras")

    async def run(self) -> None:
        await asyncio.gather(
            self.link.run(),
            repeat("Placing cameras", BEAT_SECONDS, self._beat),
            repeat("Sending the status", _STATUS_SECONDS, self._send_status),
            repeat("Checking for removed cameras", _CAMERA_CHECK_SECONDS, self._drop_removed),
        )

    async def existing(self, cameras: set[int]) -> set[int]:
        ids = Camera.objects.filter(pk__in=cameras).values_list("pk", flat=True)
        return await self._database.run(lambda: set(ids))

    def open_stream(self, camera: int, outbox: Outbox, *, with_names: bool) -> Stream:
        stream = Stream(camera, self.link, outbox, with_names=with_names)
        self._streams[stream.id] = stream
        self._place(stream)
        self._claim(stream)
        return stream

    def close_stream(self, stream: Stream) -> None:
        if self._streams.pop(stream.id, None):
            stream.move_to(None)

    def add_listener(self, outbox: Outbox) -> None:
        self._listeners.add(outbox)
        outbox.put(self._status())

    def remove_listener(self, outbox: Outbox) -> None:
        self._listeners.discard(outbox)

    def _handle(self, message: Message) -> None:
        if message["kind"] == "answer":
            if stream := self._streams.get(message["stream"]):
                stream.take(message)
        elif message["kind"] == "view":
            self.audience.show(message)
        elif message["kind"] == "status":
            self.roster.hear(message)
        elif message["kind"] == "event":
            self._tell_listeners(message["text"])
        elif message["kind"] == "claim":
            self._give_way(message)

    async def _beat(self) -> None:
        self.roster.beat()
        self.audience.announce_wishes()
        for stream in list(self._streams.values()):
            if self.roster.is_running(stream.tracker):
                stream.resend_if_lost()
            elif self._place(stream):
                self._claim(stream)  # The first claim may have been lost in an outage.
            elif self.roster.is_deserted:
                stream.tell_of_no_tracker()

    def _place(self, stream: Stream) -> bool:
        placed = [(other.camera, other.tracker) for other in self._streams.values()]
        if tracker := self.roster.choose(stream.camera, placed):
            stream.move_to(tracker)
        return tracker is not None

    def _claim(self, stream: Stream) -> None:
        claim = Claim(kind="claim", camera=stream.camera, stream=stream.id, opened=stream.opened)
        self._give_way(claim)
        self.link.post(Group.WEB, claim)

    def _give_way(self, claim: Claim) -> None:
        for stream in list(self._streams.values()):
            is_older = (stream.opened, stream.id) < (claim["opened"], claim["stream"])
            if stream.camera == claim["camera"] and is_older:
                self._end(stream, Closing.TAKEN_OVER, "Another device has taken over this camera.")

    async def _drop_removed(self) -> None:
        if cameras := {stream.camera for stream in self._streams.values()}:
            removed = cameras - await self.existing(cameras)
            for stream in list(self._streams.values()):
                if stream.camera in removed:
                    self._end(stream, Closing.CAMERA_REMOVED, "This camera has been removed.")

    def _end(self, stream: Stream, code: Closing, reason: str) -> None:
        self.close_stream(stream)
        stream.outbox.close(code, reason)

    async def _send_status(self) -> None:
        if self._listeners:
            self._tell_listeners(self._status())

    def _status(self) -> str:
        return StatusEvent.model_validate({"trackers": self.roster.statuses()}).model_dump_json()

    def _tell_listeners(self, text: str) -> None:
        for outbox in self._listeners:
            if outbox.is_full:
                outbox.close(Closing.TOO_SLOW, "Events were not read fast enough.")
            outbox.put(text)


switchboard = Switchboard()

"""One process's end of the channel layer."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable

from channels.exceptions import ChannelFull
from channels.layers import get_channel_layer
from redis.exceptions import RedisError

from facetrack_web.live.messages import Group, Message
from facetrack_web.live.upkeep import Trouble

logger = logging.getLogger(__name__)

_UNDELIVERABLE = (RedisError, OSError, ChannelFull)
_RETRY_SECONDS = 0.5
# The in-memory layer drops a group's members after a day.
_REJOIN_SECONDS = 3600


class Link:
    """One channel with one long-lived reader, however many sockets or cameras share it."""

    def __init__(self, group: Group, handle: Callable[[Message], None]) -> None:
        self.address = ""
        self._group = group
        self._handle = handle
        self._outgoing: defaultdict[str, list[Message]] = defaultdict(list)
        self._has_outgoing = asyncio.Event()
        self._all_sent = asyncio.Event()
        self._trouble = Trouble("Passing messages between web and trackers", _UNDELIVERABLE)

    def post(self, to: str, message: Message) -> None:
        """Send to an address or a `Group`, without waiting. What cannot be sent is dropped."""
        if self.address:
            self._outgoing[to].append(message)
            self._all_sent.clear()
            self._has_outgoing.set()

    async def flush(self) -> None:
        if self.address:
            await self._all_sent.wait()

    async def run(self) -> None:
        self._layer = get_channel_layer()
        while not self.address:
            with self._trouble:
                address = await self._layer.new_channel()
                await self._layer.group_add(self._group.value, address)
                self.address = address
                break
            await asyncio.sleep(_RETRY_SECONDS)
        await asyncio.gather(self._read(), self._write(), self._stay_in_group())

    async def _read(self) -> None:
        while True:
            parcel = await self._layer.receive(self.address)
            for message in parcel["messages"]:
                try:
                    self._handle(message)
                except Exception:
                    logger.exception("A live message could not be handled.")

    async def _write(self) -> None:
        """Whatever has gathered for one receiver travels together."""
        while True:
            if not self._outgoing:
                self._all_sent.set()
                self._has_outgoing.clear()
                await self._has_outgoing.wait()
            outgoing, self._outgoing = self._outgoing, defaultdict(list)
            for to, messages in outgoing.items():
                send = self._layer.group_send if isinstance(to, Group) else self._layer.send
                with self._trouble:
                    await send(str(to), {"type": "live.parcel", "messages": messages})

    async def _stay_in_group(self) -> None:
        while True:
            await asyncio.sleep(_REJOIN_SECONDS)
            with self._trouble:
                await self._layer.group_add(self._group.value, self.address)

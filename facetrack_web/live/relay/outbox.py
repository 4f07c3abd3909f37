"""What waits to be sent on one socket."""

import asyncio
from collections import deque

from facetrack_web.asgi_types import Message, Send
from facetrack_web.live.protocol import Closing


class Outbox:
    """Bounded, and never waited for, so that a slow client costs the others nothing."""

    def __init__(self, capacity: int) -> None:
        self._waiting: deque[Message] = deque(maxlen=capacity)
        self._has_waiting = asyncio.Event()
        self._is_closed = False

    @property
    def is_full(self) -> bool:
        return len(self._waiting) == self._waiting.maxlen

    def put(self, data: str | bytes) -> None:
        """When it is full, the oldest message is lost."""
        self._append({"type": "websocket.send", "text" if isinstance(data, str) else "bytes": data})

    def close(self, code: Closing, reason: str) -> None:
        self._append({"type": "websocket.close", "code": code.value, "reason": reason})
        self._is_closed = True

    async def deliver(self, send: Send) -> None:
        while True:
            await self._has_waiting.wait()
            self._has_waiting.clear()
            while self._waiting:
                try:
                    await send(self._waiting.popleft())
                except OSError:  # The client has left.
                    return

    def _append(self, message: Message) -> None:
        if not self._is_closed:
            self._waiting.append(message)
            self._has_waiting.set()

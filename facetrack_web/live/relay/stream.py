"""One socket's frames on their way to a tracker, and the answers on their way back."""

import asyncio
import time
import uuid
from typing import NamedTuple

from facetrack_web.live import protocol
from facetrack_web.live.link import Link
from facetrack_web.live.messages import Answer
from facetrack_web.live.relay.outbox import Outbox
from tracking.media import MediaError

# One in the tracker's hands and one waiting there. More would only be older when their turn came.
FRAMES_IN_FLIGHT = 2
LOST_AFTER_SECONDS = 2.0
# A stall in the network delivers frames in a bunch, which is no excess of the rate limit.
BURST_SECONDS = 2.0


class _Frame(NamedTuple):
    number: int
    time: float
    jpeg: bytes
    received: float
    """By the server's clock."""
    arrived: float
    """By the monotonic clock."""


class Stream:
    def __init__(self, camera: int, link: Link, outbox: Outbox, *, with_names: bool) -> None:
        self.id = uuid.uuid4().hex
        self.camera = camera
        self.opened = time.time()
        self.outbox = outbox
        self.tracker: str | None = None
        self._link = link
        self._with_names = with_names
        self._unanswered: _Frame | None = None
        """The newest frame. It is kept until its answer comes, in case its tracker dies."""
        self._in_flight: dict[int, float] = {}
        self._received = self._forwarded = self._answered = 0
        self._forwarded_at = self._next_slot = self._last_delay = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._was_told_of_no_tracker = False

    def offer(self, message: bytes) -> None:
        try:
            capture_time, jpeg = protocol.unpack_frame(message)
        except MediaError as error:
            self.outbox.put(protocol.refusal(None, "bad_frame", str(error)))
            return
        self._received += 1
        self._unanswered = _Frame(self._received, capture_time, jpeg, time.time(), time.monotonic())
        self._forward()

    def take(self, answer: Answer) -> None:
        number = answer["number"]
        arrived = self._in_flight.pop(number, None)
        # A frame that was sent again can be answered twice.
        if answer["text"] is not None and number > self._answered:
            self._answered = number
            self._was_told_of_no_tracker = False
            self.outbox.put(answer["text"])
            if arrived is not None:
                self._last_delay = time.monotonic() - arrived
            if number == self._received:
                self._unanswered = None
        self._forward()

    def move_to(self, tracker: str | None) -> None:
        if self.tracker is not None:
            self._link.post(self.tracker, {"kind": "ended", "stream": self.id})
        self.tracker = tracker
        self._in_flight.clear()
        self._forward()

    def resend_if_lost(self) -> None:
        if self._in_flight and time.monotonic() - self._forwarded_at > LOST_AFTER_SECONDS:
            self._in_flight.clear()
            self._forward()

    def tell_of_no_tracker(self) -> None:
        if self._unanswered and not self._was_told_of_no_tracker:
            self._was_told_of_no_tracker = True
            self.outbox.put(protocol.refusal(None, "no_tracker", "No tracker is running."))

    def _forward(self) -> None:
        frame = self._unanswered
        if frame is None or self.tracker is None or frame.number in self._in_flight:
            return
        if len(self._in_flight) >= FRAMES_IN_FLIGHT or not self._claim_slot():
            return
        self._link.post(
            self.tracker,
            {
                "kind": "frame",
                "reply_to": self._link.address,
                "stream": self.id,
                "camera": self.camera,
                "with_names": self._with_names,
                "number": frame.number,
                "time": frame.time,
                "jpeg": frame.jpeg,
                "received": frame.received,
                "dropped": max(frame.number - self._forwarded - 1, 0),
                "last_delay": self._last_delay,
            },
        )
        self._in_flight[frame.number] = frame.arrived
        self._forwarded = frame.number
        self._forwarded_at = time.monotonic()

    def _claim_slot(self) -> bool:
        """Whether the rate limit allows a frame now. If not, forwarding resumes when it does."""
        now = time.monotonic()
        if self._next_slot <= now:
            earliest = max(self._next_slot, now - BURST_SECONDS)
            self._next_slot = earliest + 1 / protocol.MAX_FRAME_RATE
            return True
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(self._next_slot - now, self._resume)
        return False

    def _resume(self) -> None:
        self._timer = None
        self._forward()

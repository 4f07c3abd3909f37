"""A worker's life: it takes frames, shares its time among cameras, and reports its load."""

import asyncio
import itertools
import math
import os
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

from enrollment.gallery import gallery_version, load_gallery
from facetrack_web.live.link import Link
from facetrack_web.live.messages import BEAT_SECONDS, FrameMessage, Group, Message, Watching, Wish
from facetrack_web.live.upkeep import Arguments, DatabaseThread, Result, Trouble, repeat
from facetrack_web.live.worker.meter import DelayCounts, Meter
from facetrack_web.live.worker.recorder import Recorder
from facetrack_web.live.worker.trackers import Trackers
from tracking.engines import Engine

# Every frame of a batch waits for the whole of it, and on a CPU a larger one gains little.
BATCH_SIZES = {"cpu": 8, "cuda": 256}
# Batches shrink when frames are costly, so that a turn takes about this long at most.
TURN_SECONDS = 0.05
GALLERY_SECONDS = 0.4
RECORDING_SECONDS = 0.25
IDLE_STREAM_SECONDS = 10.0
WISH_SECONDS = 2.0
DRAIN_SECONDS = 2.0
STUCK_SECONDS = 30.0


@dataclass
class _Stream:
    camera: int
    heard_at: float = 0.0
    faces: int = 0
    delays: Meter = field(default_factory=Meter)


class Worker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._link = Link(Group.TRACKERS, self._handle)
        self._state: Literal["running", "draining", "gone"] = "running"
        self._recorder = Recorder()
        self._trackers = Trackers(engine, self._recorder.add)
        self._tracking_thread = ThreadPoolExecutor(1, "tracking")
        self._recording_thread = DatabaseThread("sightings")
        self._gallery_thread = DatabaseThread("gallery")
        self._gallery_version: int | None = None
        self._streams: dict[str, _Stream] = {}
        """In the order of their last turns."""
        self._waiting: dict[str, FrameMessage] = {}
        self._has_waiting = asyncio.Event()
        self._batch_size = BATCH_SIZES[engine.backend.name]
        self._stuck_at = math.inf
        self._watchers: dict[str, tuple[float, list[Wish]]] = {}
        self._wishes: dict[int, dict[str, Wish]] = {}
        self._work, self._delays = Meter(), Meter()
        self._delay_counts = DelayCounts()
        self._drops_total = 0

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop` is set, then hand the cameras over and close their sightings."""
        with Trouble("Loading the gallery"):
            await self._refresh_gallery()
        loops = asyncio.gather(
            self._link.run(),
            self._track_waiting_frames(),
            repeat("Announcing this tracker", BEAT_SECONDS, self._beat),
            repeat("Loading the gallery", GALLERY_SECONDS, self._refresh_gallery),
            repeat("Storing sightings", RECORDING_SECONDS, self._record),
        )
        try:
            await stop.wait()
            await self._drain()
        finally:
            loops.cancel()
            await asyncio.gather(loops, return_exceptions=True)

    async def _drain(self) -> None:
        self._state = "draining"
        self._announce()
        deadline = time.monotonic() + DRAIN_SECONDS
        while self._streams and time.monotonic() < deadline:
            await asyncio.sleep(BEAT_SECONDS / 5)
        self._state = "gone"
        self._announce()
        for stream in list(self._streams):
            self._end(stream)
        with Trouble("Storing the last sightings"):
            await self._record()
        await self._link.flush()

    def _handle(self, message: Message) -> None:
        if message["kind"] == "frame" and self._state != "gone":
            self._queue(message)
        elif message["kind"] == "ended":
            self._end(message["stream"])
        elif message["kind"] == "watching":
            self._note_wishes(message)

    def _queue(self, frame: FrameMessage) -> None:
        key = frame["stream"]
        if key not in self._streams:
            self._streams[key] = _Stream(frame["camera"])
            self._recorder.adopt(frame["camera"])
        self._streams[key].heard_at = time.monotonic()
        self._drops_total += frame["dropped"]
        if (older := self._waiting.get(key)) and older["number"] != frame["number"]:
            self._drops_total += 1
            self._link.post(
                older["reply_to"],
                {"kind": "answer", "stream": key, "number": older["number"], "text": None},
            )
        self._waiting[key] = frame
        self._has_waiting.set()

    def _end(self, stream: str) -> None:
        self._waiting.pop(stream, None)
        if self._streams.pop(stream, None):
            self._tracking_thread.submit(self._trackers.close, stream)

    async def _track_waiting_frames(self) -> None:
        trouble = Trouble("Tracking")
        while True:
            if not self._waiting:
                self._has_waiting.clear()
                await self._has_waiting.wait()
                continue
            self._stuck_at = time.monotonic() + STUCK_SECONDS
            with trouble:
                await self._track(self._take_turn())
            self._stuck_at = math.inf

    def _take_turn(self) -> list[FrameMessage]:
        """Not in order of arrival, which favours the same cameras in every round."""
        ready = (stream for stream in self._streams if stream in self._waiting)
        turn = list(itertools.islice(ready, self._batch_size))
        for stream in turn:
            self._streams[stream] = self._streams.pop(stream)
        return [self._waiting.pop(stream) for stream in turn]

    async def _track(self, frames: list[FrameMessage]) -> None:
        started = time.monotonic()
        outcome = await self._on_tracking_thread(self._trackers.process, frames, self._wishes)
        for address, reply in outcome.replies:
            self._link.post(address, reply)
        seconds = time.monotonic() - started
        self._work.add(seconds)
        fitting = math.ceil(len(frames) * TURN_SECONDS / max(seconds, 1e-6))
        self._batch_size = min(fitting, BATCH_SIZES[self._engine.backend.name])
        for frame in frames:
            self._delay_counts.add(frame["last_delay"])
            self._delays.add(frame["last_delay"])
            if stream := self._streams.get(frame["stream"]):
                stream.delays.add(frame["last_delay"])
                stream.faces = outcome.face_counts.get(frame["stream"], 0)

    def _on_tracking_thread(
        self, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> asyncio.Future[Result]:
        return asyncio.get_running_loop().run_in_executor(self._tracking_thread, work, *arguments)

    async def _refresh_gallery(self) -> None:
        # The version is read first, so that a change during the load is not missed.
        version = await self._gallery_thread.run(gallery_version)
        if version != self._gallery_version:
            gallery = await self._gallery_thread.run(load_gallery, self._engine)
            await self._on_tracking_thread(self._trackers.use, gallery)
            self._gallery_version = version

    async def _record(self) -> None:
        await self._on_tracking_thread(self._trackers.report_running)
        try:
            await self._recording_thread.run(self._recorder.write)
        finally:
            for event in self._recorder.take_events():
                self._link.post(Group.WEB, {"kind": "event", "text": event})

    def _note_wishes(self, message: Watching) -> None:
        self._watchers[message["reply_to"]] = time.monotonic(), message["wishes"]
        self._gather_wishes()

    def _gather_wishes(self) -> None:
        """Into a new mapping, because the tracking thread may be reading the old one."""
        wishes: defaultdict[int, dict[str, Wish]] = defaultdict(dict)
        for address, (heard_at, wished) in list(self._watchers.items()):
            if time.monotonic() - heard_at > WISH_SECONDS:
                del self._watchers[address]
                continue
            for wish in wished:
                wishes[wish["camera"]][address] = wish
        self._wishes = dict(wishes)

    async def _beat(self) -> None:
        for key, stream in list(self._streams.items()):
            if time.monotonic() - stream.heard_at > IDLE_STREAM_SECONDS:
                self._end(key)
        self._gather_wishes()
        # A batch that hangs, as on a failed GPU, must look like a death, so that the cameras move.
        if time.monotonic() < self._stuck_at:
            self._announce()

    def _announce(self) -> None:
        self._link.post(
            Group.WEB,
            {
                "kind": "status",
                "address": self._link.address,
                "name": f"{socket.gethostname()}:{os.getpid()}",
                "state": self._state,
                "engine": self._engine.name,
                "device": self._engine.backend.name,
                "gallery": self._gallery_version,
                "busy": min(self._work.sum_per_second(), 1.0),
                "rate": self._delays.rate(),
                "delay_ms": 1000 * self._delays.mean(),
                "cameras": [
                    {
                        "id": stream.camera,
                        "rate": stream.delays.rate(),
                        "delay_ms": 1000 * stream.delays.mean(),
                        "tracks": stream.faces,
                    }
                    for stream in self._streams.values()
                ],
                "drops_total": self._drops_total,
                "delay_counts": self._delay_counts.counts.copy(),
                "delay_total": self._delay_counts.total,
            },
        )

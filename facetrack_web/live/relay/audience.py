"""The sockets of this web process that watch a camera's picture."""

import time
from collections import defaultdict

from facetrack_web.live.link import Link
from facetrack_web.live.messages import Group, View, Wish
from facetrack_web.live.relay.outbox import Outbox

# A viewer that has stopped asking, such as a hidden tab, costs its camera nothing after this.
IDLE_SECONDS = 2.0
MAX_INSPECTED_TRACKS = 8


class Viewer:
    """Gets one picture for each request, so that none can pile up anywhere."""

    def __init__(self, camera: int, outbox: Outbox) -> None:
        self.camera = camera
        self.motion = False
        self.track: int | None = None
        self._outbox = outbox
        self._unseen: bytes | None = None
        self._is_waiting = False
        self._served_at = -IDLE_SECONDS

    @property
    def is_active(self) -> bool:
        return self._is_waiting or time.monotonic() - self._served_at < IDLE_SECONDS

    def ask(self, motion: bool, track: int | None) -> None:
        recent = self._unseen if self.is_active else None
        self.motion, self.track = motion, track
        self._is_waiting = True
        if recent is not None:
            self.show(recent)

    def show(self, view: bytes) -> None:
        self._unseen = None if self._is_waiting else view
        if self._is_waiting:
            self._outbox.put(view)
            self._is_waiting = False
            self._served_at = time.monotonic()


class Audience:
    """Trackers send each picture once to each web process that wants it."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._viewers: defaultdict[int, set[Viewer]] = defaultdict(set)
        self._announced: list[Wish] = []

    def add(self, viewer: Viewer) -> None:
        self._viewers[viewer.camera].add(viewer)

    def remove(self, viewer: Viewer) -> None:
        self._viewers[viewer.camera].discard(viewer)
        if not self._viewers[viewer.camera]:
            del self._viewers[viewer.camera]

    def show(self, view: View) -> None:
        for viewer in self._viewers.get(view["camera"], ()):
            viewer.show(view["data"])

    def announce_wishes(self) -> None:
        wishes: list[Wish] = []
        for camera, viewers in self._viewers.items():
            if active := [viewer for viewer in viewers if viewer.is_active]:
                tracks = {viewer.track for viewer in active if viewer.track is not None}
                wishes.append(
                    {
                        "camera": camera,
                        "motion": any(viewer.motion for viewer in active),
                        "tracks": sorted(tracks)[-MAX_INSPECTED_TRACKS:],
                    }
                )
        if wishes or self._announced:
            self._link.post(
                Group.TRACKERS,
                {"kind": "watching", "reply_to": self._link.address, "wishes": wishes},
            )
        self._announced = wishes

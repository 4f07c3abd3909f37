"""The trackers that this web process has heard from."""

from collections.abc import Iterable

from facetrack_web.live.messages import TrackerStatus

# Counted in this process's own beats, so that a stall here does not look like a death there.
SILENT_BEATS = 6
# The first tracker to be heard after a start or an outage must not get every camera.
SETTLING_BEATS = 3
# Trackers whose busy shares lie within one such step count as equally loaded.
BUSY_STEP = 0.25


class Roster:
    def __init__(self, *, expects_several: bool) -> None:
        self._settling_beats = SETTLING_BEATS if expects_several else 0
        self._statuses: dict[str, TrackerStatus] = {}
        self._silence: dict[str, int] = {}
        self._beats_with_trackers = 0
        self._beats_without = 0

    def statuses(self) -> list[TrackerStatus]:
        """Safe to call from any thread."""
        return sorted(self._statuses.copy().values(), key=lambda status: status["name"])

    def streaming_cameras(self) -> set[int]:
        return {camera["id"] for status in self.statuses() for camera in status["cameras"]}

    @property
    def is_deserted(self) -> bool:
        """There has been no tracker for longer than it takes to hear from one."""
        return self._beats_without > SETTLING_BEATS

    def is_running(self, address: str | None) -> bool:
        return address in self._statuses and self._statuses[address]["state"] == "running"

    def hear(self, status: TrackerStatus) -> None:
        if status["state"] == "gone":
            self._forget(status["address"])
        else:
            self._statuses[status["address"]] = status
            self._silence[status["address"]] = 0

    def beat(self) -> None:
        for address in list(self._silence):
            self._silence[address] += 1
            if self._silence[address] > SILENT_BEATS:
                self._forget(address)
        self._beats_with_trackers = self._beats_with_trackers + 1 if self._statuses else 0
        self._beats_without = 0 if self._statuses else self._beats_without + 1

    def choose(self, camera: int, placed: Iterable[tuple[int, str | None]]) -> str | None:
        """The tracker that has this camera, or else the least loaded one.

        `placed` is this process's (camera, tracker) pairs, which the trackers may not report yet.
        """
        if self._beats_with_trackers < self._settling_beats:
            return None
        cameras = {
            address: {load["id"] for load in status["cameras"]}
            for address, status in self._statuses.items()
            if status["state"] == "running"
        }
        for other, address in placed:
            if address in cameras:
                cameras[address].add(other)
        reported = sum(len(status["cameras"]) for status in self._statuses.values())
        usual_cost = sum(status["busy"] for status in self._statuses.values()) / max(reported, 1)

        def load(address: str) -> tuple[bool, bool, int, int, float]:
            status, count = self._statuses[address], len(cameras[address])
            busy = status["busy"] + usual_cost * (count - len(status["cameras"]))
            is_doubtful = self._silence[address] > SILENT_BEATS // 2
            is_new_here = camera not in cameras[address]
            return is_doubtful, is_new_here, int(busy / BUSY_STEP), count, busy

        return min(cameras, key=load, default=None)

    def _forget(self, address: str) -> None:
        self._statuses.pop(address, None)
        self._silence.pop(address, None)

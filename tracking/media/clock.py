"""The time of each picture, or piece of sound, in a video."""

import math

from av.container import InputContainer
from av.format import Flags

# In a broadcast stream, a longer gap is a splice, not a pause.
LONGEST_BROADCAST_GAP = 10.0


class Clock:
    """Turns a file's timestamps into seconds from `start` that only ever rise."""

    def __init__(self, start: float, rate: float, container: InputContainer) -> None:
        """`rate`, in ticks a second, stands in for timestamps that are missing or jump."""
        spliced = Flags.ts_discont in Flags(container.format.flags)
        self.time = 0.0
        self._offset = -start
        self._step = 1 / rate
        self._longest_gap = LONGEST_BROADCAST_GAP if spliced else math.inf
        self._running = False

    def tick(self, stamp: float | None) -> float:
        if not self._running:
            self._running = True
            self.time = 0.0 if stamp is None else stamp + self._offset
        elif stamp is None:
            self.time += self._step
        elif 0 < (gap := stamp + self._offset - self.time) <= self._longest_gap:
            self.time = stamp + self._offset
        elif -self._step < gap <= 0:
            # A repeated stamp. Shifting all later pictures for it would make them drift.
            self.time += self._step / 100
        else:
            self.time += self._step
            self._offset = self.time - stamp
        return self.time

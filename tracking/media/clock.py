"""The time of each picture of a video."""

# In a broadcast stream, a longer gap between two pictures is a splice, not a pause.
LONGEST_BROADCAST_GAP = 10.0


class Clock:
    """Turns a file's timestamps into seconds that start at zero and only ever rise."""

    def __init__(self, rate: float, spliced: bool) -> None:
        """`rate` stands in for missing timestamps. `spliced` formats may jump forward."""
        self.start = 0.0
        """The first picture's own timestamp."""
        self.time: float | None = None
        self._step = 1 / rate
        self._longest_gap = LONGEST_BROADCAST_GAP if spliced else float("inf")
        self._offset = 0.0

    def tick(self, stamp: float | None) -> float:
        if self.time is None:
            self.start = stamp or 0.0
            self._offset, self.time = -self.start, 0.0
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

"""Rates and delays, over the last few seconds and since the start."""

import bisect
import time
from collections import deque

from facetrack_web.live.messages import DELAY_BOUNDS

WINDOW_SECONDS = 2.0


class DelayCounts:
    def __init__(self) -> None:
        self.counts = [0] * len(DELAY_BOUNDS)
        self.total = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect.bisect_left(DELAY_BOUNDS, seconds)] += 1
        self.total += seconds


class Meter:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque()

    def add(self, value: float) -> None:
        self._samples.append((time.monotonic(), value))

    def rate(self) -> float:
        return len(self._recent()) / WINDOW_SECONDS

    def mean(self) -> float:
        values = self._recent()
        return sum(values) / max(len(values), 1)

    def sum_per_second(self) -> float:
        return sum(self._recent()) / WINDOW_SECONDS

    def _recent(self) -> list[float]:
        start = time.monotonic() - WINDOW_SECONDS
        while self._samples and self._samples[0][0] < start:
            self._samples.popleft()
        return [value for _, value in self._samples]

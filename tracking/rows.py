"""One record for each face in each frame. They lie in a file, so that length costs no memory."""

import io
import itertools
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import IO

import numpy as np
from numpy.typing import NDArray

from tracking.results import Split

ROW = np.dtype(
    [
        ("frame", "<i4"),
        ("time", "<f8"),
        ("track", "<i4"),
        ("box", "<f4", 4),
        ("pose", "<f4", 3),
        ("landmarks", "<f4", (5, 2)),
    ]
)
Rows = NDArray[np.void]
CHUNK_ROWS = 4096


class RowFile:
    """Rows in order of time. Iterating gives them in chunks."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __iter__(self) -> Iterator[Rows]:
        return self.between(0, math.inf)

    def between(self, start: float, end: float) -> Generator[Rows, None, None]:
        """Both times are included."""
        places = self._places(start, end)
        for offset in range(0, len(places), CHUNK_ROWS):
            yield self._read(places[offset : offset + CHUNK_ROWS])

    def extend(self, records: Iterator[tuple[object, ...]]) -> None:
        while len(rows := np.fromiter(itertools.islice(records, CHUNK_ROWS), ROW)):
            self._file.write(rows.tobytes())

    def apply(self, split: Split, until: float) -> None:
        places = self._places(split.since, until)
        rows = self._read(places).copy()
        rows["track"][rows["track"] == split.track] = split.successor
        self._file.seek(places.start * ROW.itemsize)
        self._file.write(rows.tobytes())

    def _places(self, start: float, end: float) -> range:
        def time_at(place: int) -> float:
            return float(self._read(range(place, place + 1))["time"][0])

        self._file.seek(0, io.SEEK_END)
        everywhere = range(self._file.tell() // ROW.itemsize)
        first = bisect_left(everywhere, start, key=time_at)
        return everywhere[first : bisect_right(everywhere, end, key=time_at)]

    def _read(self, places: range) -> Rows:
        self._file.seek(places.start * ROW.itemsize)
        return np.frombuffer(self._file.read(len(places) * ROW.itemsize), ROW)


@dataclass(slots=True)
class Presence:
    """When a track shows, in how many frames, and which tracks share a frame with it."""

    first_seen: float = math.inf
    last_seen: float = 0.0
    faces: int = 0
    beside: set[int] = field(default_factory=set)


def presences(chunks: Iterable[Rows]) -> dict[int, Presence]:
    found: dict[int, Presence] = defaultdict(Presence)
    listed = (row for rows in chunks for row in rows[["frame", "time", "track"]].tolist())
    for (_, time), rows in itertools.groupby(listed, itemgetter(0, 1)):
        together = [track for _, _, track in rows]
        for track in together:
            presence = found[track]
            presence.first_seen, presence.last_seen = min(presence.first_seen, time), time
            presence.faces += 1
            presence.beside.update(together)
    return dict(sorted(found.items()))

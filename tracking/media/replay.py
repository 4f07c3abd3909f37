"""Reads a video again, at the rows that its analysis gave."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from tracking.frames import Frame
from tracking.media.footage import open_video
from tracking.media.source import Source

SAME_TIME = 1e-5


def frames_of(source: Source, rows: Iterable[np.void]) -> Iterator[tuple[Frame, np.void]]:
    """Each row with its frame. The rows are in order of their field `time`."""
    rows = iter(rows)
    first = next(rows, None)
    if first is None:
        return
    with open_video(source) as video:
        video.skip_to(float(first["time"]))
        frames = iter(video)
        frame = next(frames, None)
        for row in chain([first], rows):
            while frame and frame.time < row["time"] - SAME_TIME:
                frame = next(frames, None)
            if frame is None:
                return
            yield frame, row

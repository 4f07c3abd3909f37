"""A video's rows as a stored `.npy` file, which is read a chunk at a time."""

import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator
from contextlib import contextmanager

import numpy as np
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from numpy.lib import format as npy

from facetrack_web.videos.formats import CHUNK_ROWS
from tracking.analysis import Rows


@contextmanager
def scratch_file() -> Iterator["File[bytes]"]:
    """It has no name on disk, so that not even a crash leaves it behind."""
    with tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        yield File(file, "scratch")


def write_rows(file: "File[bytes]", rows: Rows) -> None:
    npy.write_array(file, rows, version=(1, 0), allow_pickle=False)


def read_rows(name: str, start: float, end: float) -> Generator[Rows, None, None]:
    with default_storage.open(name) as file:
        npy.read_magic(file)
        (count,), _, dtype = npy.read_array_header_1_0(file)
        origin = file.tell()

        def read(first: int, stop: int) -> Rows:
            file.seek(origin + first * dtype.itemsize)
            return np.frombuffer(file.read((stop - first) * dtype.itemsize), dtype)

        def time_of(index: int) -> float:
            return float(read(index, index + 1)["time"][0])

        stop = bisect_right(range(count), end, key=time_of)
        for first in range(bisect_left(range(count), start, key=time_of), stop, CHUNK_ROWS):
            yield read(first, min(first + CHUNK_ROWS, stop))

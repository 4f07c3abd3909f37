"""A track's faces, normalised in position, size and roll, as in McKenna, Gong and Collins."""

import io
import zipfile
from collections.abc import Iterator

import cv2
from django.core.files.storage import default_storage

from facetrack_web.videos.formats import CSV_HEADER, as_csv
from facetrack_web.videos.models import Track
from tracking.geometry import crop_face, warps_from_landmarks
from tracking.media.replay import frames_of


class _Outbox(io.RawIOBase):
    """It cannot seek, so `zipfile` writes an archive that can be sent while it is made."""

    def __init__(self) -> None:
        self._waiting = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self._waiting = self._waiting, bytearray()
        return bytes(taken)


def face_sequence(track: Track) -> Iterator[bytes]:
    """A ZIP archive of the track's rows as CSV, and one PNG for each, named after its frame."""
    video, rows, outbox = track.video, track.rows(), _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive, default_storage.open(str(video.file)) as file:
        table = as_csv(video.name, [rows], video.verdicts({track.number}))
        archive.writestr("faces.csv", CSV_HEADER + "".join(table))
        for frame, row in frames_of(file, rows):
            face = crop_face(frame.bgr, warps_from_landmarks(row["landmarks"]))
            archive.writestr(f"{row['frame']:08}.png", cv2.imencode(".png", face)[1].tobytes())
            yield outbox.take()
    yield outbox.take()

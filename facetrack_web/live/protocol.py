"""What clients send and receive on the live sockets. `docs/live.md` describes it."""

import base64
import json
import math
import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import cv2

from tracking.arrays import Image
from tracking.media import MediaError
from tracking.results import UNKNOWN, Body, Face, TrackDetail

MAX_FRAME_RATE = 240

_CAPTURE_TIME = struct.Struct("<d")
_HEADER_LENGTH = struct.Struct("<I")

Json = dict[str, Any]


class Closing(IntEnum):
    BAD_REQUEST = 4400
    CAMERA_REMOVED = 4404
    TOO_SLOW = 4408
    TAKEN_OVER = 4409


def pack_frame(time: float, jpeg: bytes) -> bytes:
    return _CAPTURE_TIME.pack(time) + jpeg


def unpack_frame(message: bytes) -> tuple[float, bytes]:
    if len(message) < _CAPTURE_TIME.size:
        raise MediaError("A frame is a binary message: the time as a float64, then a JPEG.")
    (time,) = _CAPTURE_TIME.unpack_from(message)
    if not math.isfinite(time):
        raise MediaError("The frame's time is not a finite number.")
    return time, message[_CAPTURE_TIME.size :]


def answer(time: float, faces: Sequence[Face], *, with_names: bool) -> str:
    return json.dumps({"time": time, "faces": [_face(face, with_names) for face in faces]})


def refusal(time: float | None, cause: str, detail: str) -> str:
    """Shaped like an answer, so that a client that ignores errors just sees no faces."""
    return json.dumps({"time": time, "faces": [], "error": cause, "detail": detail})


def pack_view(
    time: float,
    size: tuple[int, int],
    faces: Sequence[Face],
    bodies: Sequence[Body],
    extras: Json,
    jpeg: bytes,
) -> bytes:
    header = {
        "time": time,
        "width": size[0],
        "height": size[1],
        "faces": [_face(face, with_names=True) for face in faces],
        "bodies": [{"box": _rounded(body.box), "head": _rounded(body.head)} for body in bodies],
        **extras,
    }
    encoded = json.dumps(header).encode()
    return b"".join([_HEADER_LENGTH.pack(len(encoded)), encoded, jpeg])


def unpack_view(message: bytes) -> tuple[Json, bytes]:
    end = _HEADER_LENGTH.size + _HEADER_LENGTH.unpack_from(message)[0]
    return json.loads(message[_HEADER_LENGTH.size : end]), message[end:]


def track_detail(detail: TrackDetail) -> Json:
    pictures = detail.pictures
    return {
        "evidence": [
            [time, verdict.person_id, verdict.name, round(float(verdict.confidence), 4)]
            for time, verdict in detail.verdicts
        ],
        "poses": [[time, *_rounded(pose)] for time, pose in detail.poses],
        "pictures": {
            "rectified": data_url(pictures.rectified),
            "reconstruction": data_url(pictures.reconstruction),
            "lighting": data_url(pictures.lighting),
            "identity": data_url(pictures.identity),
        },
    }


def data_url(image: Image) -> str:
    png = cv2.imencode(".png", image)[1].tobytes()
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _face(face: Face, with_names: bool) -> Json:
    x, y, w, h = _rounded(face.box)
    yaw, pitch, roll = _rounded(face.pose)
    verdict = face.verdict if with_names else UNKNOWN
    return {
        "track": face.track,
        "x": x,
        "y": y,
        "w": w,
        "h": h,
        "yaw": yaw,
        "pitch": pitch,
        "roll": roll,
        "name": verdict.name,
        "confidence": round(float(verdict.confidence), 4),
        "person_id": verdict.person_id,
    }


def _rounded(values: Sequence[float]) -> list[float]:
    return [round(float(value), 1) for value in values]

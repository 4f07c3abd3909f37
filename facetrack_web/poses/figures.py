"""What the explorer draws: McKenna and Gong's figures 6 and 7, as numbers and pictures."""

import base64
from typing import Any

import cv2
import numpy as np

from enrollment.engine import current_engine
from enrollment.errors import Refusal
from tracking.arrays import Floats, Image
from tracking.detection.search import scan
from tracking.frames import Frame
from tracking.geometry import sizes
from tracking.media import MediaError, frame_from_jpeg
from tracking.pose.atlas import Atlas
from tracking.pose.eigenspace import bend
from tracking.pose.turns import Turn, as_pictures, cut_heads

EIGEN_IMAGES = 5
PREVIEW_FACES = 7
SMALLEST_FACE_SHARE = 1 / 8
"""Of the frame's shorter side. Someone who sits at a webcam is far larger."""

Json = dict[str, Any]


def figures(atlas: Atlas) -> Json:
    spaces = {
        each: {
            "points": _rounded(space.points[:, :3]),
            "curve": _rounded(space.curve[:, :3]),
            "curve_yaws": _rounded(space.curve_yaws),
            "explained": _rounded(space.explained, 4),
            "bend": bend(atlas.yaws, space.points),
            "eigen_images": list(
                map(_data_url, as_pictures(space.components[:EIGEN_IMAGES], each))
            ),
        }
        for each, space in atlas.spaces.items()
    }
    return _faces(atlas) | {"spaces": spaces}


def projection(atlas: Atlas, turn: Turn) -> Json:
    placements = {each: space.place(turn.vectors[each]) for each, space in atlas.spaces.items()}
    spaces = {
        each: {
            "points": _rounded(placed.points[:, :3]),
            "yaws": _rounded(placed.yaws),
            "distances": _rounded(placed.distances),
        }
        for each, placed in placements.items()
    }
    return _faces(turn) | {"spaces": spaces}


def placement(atlas: Atlas, jpeg: bytes, tracked: Floats | None) -> Json | None:
    """The projection of one face: `tracked` as x, y, w, h, yaw and roll, or else the largest."""
    try:
        frame = frame_from_jpeg(jpeg, 0)
    except MediaError as error:
        raise Refusal(str(error)) from error
    face = _largest_face(frame) if tracked is None else tracked
    if face is None:
        return None
    heads = cut_heads([frame], face[None, :4], np.radians(face[5:]))
    return projection(atlas, Turn.from_heads(heads, face[4:5]))


def preview(heads: Image, yaws: Floats) -> bytes:
    """A JPEG of a few heads in a row, from one side to the other."""
    wanted = np.linspace(yaws.max(), yaws.min(), PREVIEW_FACES)
    return _jpeg(np.concatenate(heads[np.abs(yaws - wanted[:, None]).argmin(1)], axis=1))


def _largest_face(frame: Frame) -> Floats | None:
    engine = current_engine()
    detector = engine.detector
    smallest = max(SMALLEST_FACE_SHARE * min(frame.width, frame.height), detector.face_sizes[0])
    found = scan(detector, frame, smallest, detector.sure_score)
    if not len(found):
        return None
    main = found[[sizes(found.boxes).argmax()]]
    yaw, _, roll = engine.pose.estimate([frame], main.boxes, main.landmarks)[0]
    return np.array([*main.boxes[0], yaw, roll], np.float32)


def _faces(sequence: Atlas | Turn) -> Json:
    return {"yaws": _rounded(sequence.yaws), "faces": list(map(_data_url, sequence.faces))}


def _rounded(values: Floats, digits: int = 2) -> Any:
    return values.astype(float).round(digits).tolist()


def _jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()


def _data_url(picture: Image) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(_jpeg(picture)).decode()}"

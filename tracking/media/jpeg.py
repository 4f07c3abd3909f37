"""A camera's JPEG frames."""

import io

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile

from tracking.arrays import Image
from tracking.frames import Frame
from tracking.media import limits
from tracking.media.limits import MediaError
from tracking.media.photo import DAMAGE


def frame_from_jpeg(data: bytes | memoryview, time: float) -> Frame:
    """Decodes the luma now, and the colours only if they are asked for."""
    limits.check_bytes("frame", len(data), limits.MAX_FRAME_BYTES)
    try:
        width, height = JpegImageFile(io.BytesIO(data)).size
    except DAMAGE as error:
        raise MediaError("The frame is not a JPEG picture.") from error
    limits.check_pixels("frame", width, height, limits.MAX_FRAME_PIXELS)
    luma = _decode(data, cv2.IMREAD_GRAYSCALE)
    return Frame(time, luma, lambda: _decode(data, cv2.IMREAD_COLOR))


def _decode(data: bytes | memoryview, mode: int) -> Image:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), mode)
    if image is None:
        raise MediaError("The frame is a broken JPEG picture.")
    return np.asarray(image, np.uint8)

"""From an uploaded file to the one face in it that is to be enrolled."""

import hashlib
import io
import threading
from dataclasses import dataclass
from typing import IO

import cv2
import numpy as np

from enrollment.engine import current_engine
from enrollment.errors import Refusal
from tracking.arrays import Floats, Image
from tracking.media import MediaError, read_photo
from tracking.media.limits import MAX_PHOTO_BYTES
from tracking.portraits import PortraitError, Portraits, embed_portrait, find_portraits
from tracking.results import Box

# Even a group photo's faces keep enough pixels at this size.
LONGEST_SIDE = 4096
# The stored picture is this many faces wide, which leaves out most bystanders.
PICTURE_SPAN, PICTURE_PIXELS = 2.6, 832
THUMBNAIL_SPAN, THUMBNAIL_PIXELS = 1.6, 256

# A huge photo takes hundreds of megabytes to decode, so only a few are looked at together.
_looking = threading.Semaphore(2)


class SeveralFaces(Refusal):
    status = 409

    def __init__(self, count: int) -> None:
        super().__init__(
            f"The photo shows {count} faces of similar size. Pick one, or crop the photo."
        )


@dataclass(frozen=True)
class CutFace:
    """The JPEGs are encoded from pixels alone, so no EXIF or GPS data gets into them."""

    picture: bytes
    thumbnail: bytes
    box: Box
    stamp: str
    vector: Floats


def upload_digest(upload: IO[bytes], face: int | None = None) -> str:
    digest = hashlib.sha256(b"%d" % (face or 0))
    upload.seek(0)
    # A larger file is refused by the reader, and that should be quick.
    while upload.tell() <= MAX_PHOTO_BYTES and (chunk := upload.read(1 << 20)):
        digest.update(chunk)
    return digest.hexdigest()


def find_faces(upload: IO[bytes]) -> Portraits:
    try:
        with _looking:
            return find_portraits(current_engine(), read_photo(upload, LONGEST_SIDE))
    except (MediaError, PortraitError) as error:
        raise Refusal(str(error)) from error


def cut_face(upload: IO[bytes], face: int | None = None) -> CutFace:
    """`face` counts from the most prominent. Without it, the photo must have one prominent face."""
    found = find_faces(upload)
    if face is None and (count := sum(each.prominent for each in found.faces)) > 1:
        raise SeveralFaces(count)
    if (face or 0) >= len(found.faces):
        raise Refusal(f"The photo has no face number {face}; they count from 0.")
    portrait = found.faces[face or 0]
    chosen = portrait.box
    pixels, box = _around(found.image, chosen, PICTURE_SPAN, PICTURE_PIXELS)
    picture = _jpeg(pixels, quality=97)
    engine = current_engine()
    try:
        portrait.require_usable()
        # From the JPEG, so that a later rebuild of the gallery sees the very same pixels.
        vector = embed_portrait(engine, read_photo(io.BytesIO(picture)), box)
    except PortraitError as error:
        raise Refusal(str(error)) from error
    return CutFace(picture, thumbnail(found.image, chosen), box, engine.stamp, vector)


def thumbnail(image: Image, face: Box) -> bytes:
    return _jpeg(_around(image, face, THUMBNAIL_SPAN, THUMBNAIL_PIXELS)[0], quality=85)


def _around(image: Image, face: Box, span: float, most_pixels: int) -> tuple[Image, Box]:
    """The square around a face, as far as the image reaches, and the face's box in it."""
    corner, sides = np.array(face[:2]), np.array(face[2:])
    reach = span * sides.max() / 2
    bounds = np.clip(corner + sides / 2 + [[-reach], [reach]], 0, image.shape[1::-1])
    (left, top), (right, bottom) = bounds.round().astype(int)
    part = image[top:bottom, left:right]
    scale = min(most_pixels / max(part.shape), 1)
    resized = cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    box = np.concatenate([corner - (left, top), sides]) * scale
    return np.asarray(resized, np.uint8), Box(*box.tolist())


def _jpeg(image: Image, quality: int) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()

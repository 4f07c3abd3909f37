"""Still pictures in any common format, as upright BGR."""

import re
import struct
import warnings
from contextlib import suppress
from functools import cache

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import Base as Tag
from PIL.Image import Transpose

from tracking.arrays import Image
from tracking.media import limits
from tracking.media.limits import LimitError, MediaError
from tracking.media.source import Content, Source, open_content

# Pillow knows many more formats, some through outside programs. Only these ever reach it.
SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1....(....){0,4}avi[fs])",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM",
    "GIF": rb"GIF8[79]a",
    "PPM": rb"P[1-6]\s",
}
# What Pillow's plugins and their libraries raise for damaged data.
DAMAGE = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    RuntimeError,
    IndexError,
    TypeError,
    struct.error,
)

# Pillow warns at this many pixels, and refuses twice as many. We refuse where it would warn.
PIL.Image.MAX_IMAGE_PIXELS = limits.MAX_PHOTO_PIXELS
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)

TURNS = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}


def photo_format(content: Content) -> str | None:
    matches = (name for name, start in SIGNATURES.items() if re.match(start, content.head, re.S))
    return next(matches, None)


def read_photo(source: Source, longest: int | None = None) -> Image:
    """The picture as a viewer shows it. `longest` caps its longer side, which saves memory."""
    with open_content(source) as content:
        return decode_photo(content, longest)


def decode_photo(content: Content, longest: int | None = None) -> Image:
    kind = photo_format(content)
    if kind is None:
        raise MediaError(
            "The file is not a photo. Use JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP, GIF or PGM."
        )
    limits.check_bytes("photo", content.size, limits.MAX_PHOTO_BYTES)
    if kind == "HEIF":
        _teach_pillow_heif()
    try:
        return _upright_bgr(PIL.Image.open(content.file, formats=[kind]), longest)
    except PIL.Image.DecompressionBombError as error:
        megapixels = limits.MAX_PHOTO_PIXELS // 10**6
        raise LimitError(f"The photo is too large: over {megapixels} megapixels.") from error
    except DAMAGE as error:
        raise MediaError("The photo is broken or cut short.") from error


@cache
def _teach_pillow_heif() -> None:
    import pillow_heif  # Slow to load, and seldom needed.

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def _upright_bgr(picture: PIL.Image.Image, longest: int | None) -> Image:
    """Each step replaces `picture`, so that no more than two copies exist at a time."""
    limits.check_pixels("photo", *picture.size, limits.MAX_PHOTO_PIXELS)
    if longest:
        width, height = (max(side * longest // max(picture.size), 1) for side in picture.size)
        picture.draft(None, (width, height))
    picture.load()
    turn = None
    # Not `exif_transpose`, which also rewrites the EXIF data and fails on some cameras' oddities.
    with suppress(*DAMAGE):
        turn = TURNS.get(picture.getexif().get(Tag.Orientation, 1))
    picture = _opaque_rgb(picture)
    if longest:
        picture.thumbnail((longest, longest), PIL.Image.Resampling.BOX)
    if turn is not None:
        picture = picture.transpose(turn)
    bgr = np.empty((picture.height, picture.width, 3), np.uint8)
    # In strips, because handing a whole picture to NumPy takes two more copies of it.
    for top in range(0, picture.height, 512):
        strip = picture.crop((0, top, picture.width, min(top + 512, picture.height)))
        cv2.cvtColor(np.asarray(strip), cv2.COLOR_RGB2BGR, bgr[top : top + 512])
    return bgr


def _opaque_rgb(picture: PIL.Image.Image) -> PIL.Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow would clip deep greys at 255. Many files also use only 10 or 12 of their 16 bits.
        grey = np.asarray(picture, np.float32)
        white = 2 ** np.ceil(np.log2(max(grey.max(), 1)))
        picture = PIL.Image.fromarray(cv2.convertScaleAbs(grey, alpha=255 / white))
    if picture.has_transparency_data:
        rgba = picture.convert("RGBA")
        picture = PIL.Image.new("RGB", rgba.size, "white")
        picture.paste(rgba, mask=rgba)
    return picture if picture.mode == "RGB" else picture.convert("RGB")

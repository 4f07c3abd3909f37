"""One picture and one clip, and the many ways in which people's files store them."""

import io
from fractions import Fraction
from functools import cache, partial

import av
import cv2
import numpy as np
import PIL.Image
import pillow_heif

from tests.samples import scene

RATE = 25
WIDTH, HEIGHT = 320, 240


def pictures(count=10, names=("collins",)):
    """Faces that drift to the right, one pixel a frame, and back."""
    return [_picture(abs((index + 20) % 40 - 20), names) for index in range(count)]


@cache
def _picture(step, names):
    faces = [(name, 80 + 145 * place + step, 110, 84) for place, name in enumerate(names)]
    return scene(*faces, width=WIDTH, height=HEIGHT)


def encode(frames, container="mp4", codec="libx264", *, times=None, sound=0, **tuning):
    """A video file's bytes. `sound` is in seconds; see `_picture_stream` for the rest."""
    file = io.BytesIO()
    with av.open(file, "w", container, options=tuning.pop("muxing", {})) as output:
        if tuning.pop("cover", False):
            cover = output.add_stream("mjpeg", RATE, width=640, height=640, pix_fmt="yuvj420p")
        else:
            cover = None
        stream = (
            _picture_stream(output, codec, frames[0].shape, bool(times), **tuning)
            if frames
            else None
        )
        audio = (
            output.add_stream("pcm_s16le" if container == "wav" else "aac", 44100)
            if sound
            else None
        )
        if cover:
            output.mux(cover.encode(av.VideoFrame.from_ndarray(np.zeros((640, 640, 3), np.uint8))))
            output.mux(cover.encode())
        for index, bgr in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(bgr), "bgr24")
            frame.time_base = Fraction(1, 1000)
            frame.pts = round(1000 * (times[index] if times else index / RATE))
            output.mux(stream.encode(frame))
        if stream:
            output.mux(stream.encode())
        if audio:
            tone = np.sin(np.arange(int(44100 * sound), dtype=np.float32) / 16)[None] / 2
            piece = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            piece.sample_rate, piece.pts = 44100, 0
            output.mux([*audio.encode(piece), *audio.encode()])
    return file.getvalue()


def _picture_stream(output, codec, shape, irregular, pix_fmt="yuv420p", display=None, aspect=None):
    options = {
        "libx264": {"preset": "veryfast", "crf": "16"},
        "libx265": {"preset": "ultrafast", "crf": "14", "x265-params": "log-level=none:pools=none"},
        "libvpx": {"deadline": "realtime"},
        "libvpx-vp9": {"deadline": "realtime"},
    }
    stream = output.add_stream(codec, RATE, options.get(codec, {}), pix_fmt=pix_fmt, thread_count=1)
    stream.height, stream.width = shape[:2]
    stream.bit_rate = 3_000_000
    if irregular:
        stream.codec_context.time_base = Fraction(1, 1000)
    if aspect:
        stream.codec_context.sample_aspect_ratio = aspect
    if display:
        stream.set_display_rotation(*display)
    return stream


def _turned(quarters, frames):
    return encode([np.rot90(f, -quarters) for f in frames], "mov", display=(90 * quarters,))


def _squeezed(frames):
    narrow = [cv2.resize(f, (WIDTH // 2, HEIGHT), interpolation=cv2.INTER_AREA) for f in frames]
    return encode(narrow, aspect=Fraction(2))


def _as(container, codec="libx264", **tuning):
    return partial(encode, container=container, codec=codec, **tuning)


VIDEOS = {
    "clean.mp4": _as("mp4"),
    "with sound.MOV": _as("mov", sound=1),
    "vp9.webm": _as("webm", "libvpx-vp9"),
    "no duration.webm": _as("webm", "libvpx", muxing={"live": "1"}),
    "long sound.mkv": _as("matroska", sound=2),
    "cover art.mkv": _as("matroska", cover=True),
    "mpeg4.avi": _as("avi", "mpeg4"),
    "reordered.avi": _as("avi"),
    "motion jpeg.avi": _as("avi", "mjpeg", pix_fmt="yuvj422p"),
    "rgb.avi": _as("avi", "rawvideo", pix_fmt="bgr24"),
    "windows.wmv": _as("asf", "wmv2"),
    "dvd.mpg": _as("mpeg", "mpeg2video"),
    "broadcast.ts": _as("mpegts", sound=0.4),
    "raw.264": _as("h264"),
    "hevc.mp4": _as("mp4", "libx265"),
    "ten bits.mkv": _as("matroska", "libx265", pix_fmt="yuv420p10le"),
    "phone 90.mov": partial(_turned, 1),
    "phone 180.mov": partial(_turned, 2),
    "phone 270.mov": partial(_turned, 3),
    "mirrored.mov": lambda frames: encode([f[:, ::-1] for f in frames], "mov", display=(0, True)),
    "odd size.webm": lambda frames: encode([f[:-1, :-1] for f in frames], "webm", "libvpx"),
    "wide pixels.mp4": _squeezed,
    "wrong extension.jpg": _as("matroska"),
    "named as a playlist.m3u8": _as("mpegts"),
}


def resizing_clip(frames):
    """Its second half is one and a half times as large."""
    half = len(frames) // 2
    larger = [cv2.resize(frame, None, fx=1.5, fy=1.5) for frame in frames[half:]]
    return encode(frames[:half], "mpegts") + encode(larger, "mpegts")


def save(bgr, kind, mode="RGB", **options):
    file = io.BytesIO()
    picture = PIL.Image.fromarray(bgr[..., ::-1])
    (picture.quantize() if mode == "P" else picture.convert(mode)).save(file, kind, **options)
    return file.getvalue()


def _oriented(orientation, bgr, kind="JPEG"):
    """Stored so that the EXIF orientation brings it upright."""
    stored = {
        1: bgr,
        2: bgr[:, ::-1],
        3: bgr[::-1, ::-1],
        4: bgr[::-1],
        5: bgr.swapaxes(0, 1),
        6: np.rot90(bgr),
        7: bgr[::-1, ::-1].swapaxes(0, 1),
        8: np.rot90(bgr, -1),
    }
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    return save(stored[orientation], kind, exif=exif, **({"quality": 95} if kind != "TIFF" else {}))


def _heic(bgr):
    file = io.BytesIO()
    pillow_heif.from_pillow(PIL.Image.fromarray(bgr[..., ::-1])).save(file, quality=80)
    return file.getvalue()


def _deep(ending, bgr, grey=False):
    image = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) if grey else bgr
    return cv2.imencode(ending, image.astype(np.uint16) * 257)[1].tobytes()


PHOTOS = {
    "clean.png": partial(save, kind="PNG"),
    **{f"orientation {number}.jpg": partial(_oriented, number) for number in range(1, 9)},
    "progressive.JPG": partial(save, kind="JPEG", progressive=True, quality=95),
    "cmyk.jpg": partial(save, kind="JPEG", mode="CMYK", quality=95),
    "grey.jpg": partial(save, kind="JPEG", mode="L", quality=95),
    "alpha.png": partial(save, kind="PNG", mode="RGBA"),
    "grey alpha.png": partial(save, kind="PNG", mode="LA"),
    "palette.png": partial(save, kind="PNG", mode="P"),
    "16 bits.png": partial(_deep, ".png"),
    "grey 16 bits.png": partial(_deep, ".png", grey=True),
    "grey 16 bits.pgm": partial(_deep, ".pgm", grey=True),
    "grey.pgm": partial(save, kind="PPM", mode="L"),
    "turned.webp": partial(_oriented, 6, kind="WEBP"),
    "turned.avif": partial(_oriented, 6, kind="AVIF"),
    "turned.tiff": partial(_oriented, 6, kind="TIFF"),
    "phone.heic": _heic,
    "windows.bmp": partial(save, kind="BMP"),
    "still.gif": partial(save, kind="GIF", mode="P"),
    "wrong extension.mp4": partial(save, kind="PNG"),
}

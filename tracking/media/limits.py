"""What is accepted, and how the rest is refused. `docs/limits.md` shows these as a table."""

MAX_PHOTO_BYTES = 200 * 10**6
MAX_PHOTO_PIXELS = 120 * 10**6

MAX_VIDEO_BYTES = 100 * 10**9
MAX_VIDEO_PIXELS = 8192 * 4608
MAX_VIDEO_SECONDS = 48 * 3600
MAX_VIDEO_FRAMES = 12 * 10**6

MAX_FRAME_BYTES = 4 * 10**6
MAX_FRAME_PIXELS = 4096 * 2304

MIN_SIDE = 16


class MediaError(Exception):
    """An input that cannot be used. The message names the cause, in words meant for the user."""


class LimitError(MediaError):
    """An input that is too large or too long."""


def check_bytes(what: str, size: int, limit: int) -> None:
    if size == 0:
        raise MediaError(f"The {what} is empty.")
    if size > limit:
        raise LimitError(
            f"The {what} is too large: {size / 1e6:,.0f} MB, of at most {limit / 1e6:,.0f} MB."
        )


def check_pixels(what: str, width: int, height: int, limit: int) -> None:
    if width * height > limit:
        raise LimitError(
            f"The {what} is too large: {width} × {height} pixels, "
            f"of at most {limit / 1e6:.0f} megapixels."
        )
    if min(width, height) < MIN_SIDE:
        raise MediaError(f"The {what} is too small to show a face: {width} × {height} pixels.")


def check_length(seconds: float, frames: int) -> None:
    if seconds > MAX_VIDEO_SECONDS:
        raise LimitError(f"The video is too long: the limit is {MAX_VIDEO_SECONDS // 3600} hours.")
    if frames > MAX_VIDEO_FRAMES:
        raise LimitError(f"The video is too long: the limit is {MAX_VIDEO_FRAMES:,} frames.")

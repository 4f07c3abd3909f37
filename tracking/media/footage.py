"""One way to read a video or a photo, as a run of frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from tracking.arrays import Image
from tracking.frames import Frame
from tracking.media.container import open_container
from tracking.media.limits import MediaError
from tracking.media.photo import decode_photo, photo_format
from tracking.media.source import Content, Source, open_content
from tracking.media.video import Video


class Footage(Protocol):
    is_photo: bool
    size: tuple[int, int]
    """The first upright frame's width and height. Later frames may differ."""
    duration: float | None
    """Seconds, if the file states them."""
    rate: float
    """Frames a second, on average."""

    @property
    def progress(self) -> float:
        """The share that has been read."""

    @property
    def warning(self) -> str:
        """After the last frame: what could not be read, or nothing."""

    def __iter__(self) -> Iterator[Frame]: ...


class Still:
    is_photo = True
    duration: float | None = 0.0
    rate = 1.0
    progress = 1.0
    warning = ""

    def __init__(self, bgr: Image) -> None:
        self.bgr = bgr
        self.size = bgr.shape[1], bgr.shape[0]

    def __iter__(self) -> Iterator[Frame]:
        yield Frame.from_bgr(self.bgr)


@contextmanager
def open_footage(source: Source) -> Iterator[Footage]:
    """Raises `MediaError` on entry if the file is unusable, or later if it runs past a limit."""
    with open_content(source) as content:
        if _is_still(content):
            yield Still(decode_photo(content))
        else:
            with open_container(content) as container:
                yield Video(container, content)


@contextmanager
def open_video(source: Source) -> Iterator[Video]:
    """The same, but a photo is refused."""
    with open_content(source) as content:
        if _is_still(content):
            raise MediaError("The file is a photo, not a video.")
        with open_container(content) as container:
            yield Video(container, content)


def _is_still(content: Content) -> bool:
    kind = photo_format(content)
    if kind != "GIF":
        return kind is not None
    with open_container(content) as container:
        frames = max((stream.frames for stream in container.streams.video), default=0)
    content.seek(0)
    return frames <= 1

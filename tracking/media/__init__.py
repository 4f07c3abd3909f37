"""Photos, videos and camera frames as upright `Frame`s. A file is judged by its content alone."""

from tracking.media.footage import Footage, open_footage, open_video
from tracking.media.jpeg import frame_from_jpeg
from tracking.media.limits import LimitError, MediaError
from tracking.media.photo import read_photo
from tracking.media.video import Video

__all__ = [
    "Footage",
    "LimitError",
    "MediaError",
    "Video",
    "frame_from_jpeg",
    "open_footage",
    "open_video",
    "read_photo",
]

"""Opens a video file so that FFmpeg reads those bytes and nothing else."""

import re

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from tracking.media import limits
from tracking.media.limits import MediaError
from tracking.media.source import Content

# Only formats that hold their own data: none of HLS, DASH, concat, SDP or image sequences.
VIDEO_FORMATS = "mov,matroska,avi,asf,mpeg,mpegts,flv,ogg,mxf,dv,rm,nut,ivf,gif,yuv4mpegpipe"
RAW_FORMATS = "h264,hevc,mpegvideo,m4v,obu"
# These are opened only to tell the user that they hold no picture.
AUDIO_FORMATS = "wav,mp3,flac,aac,aiff,ac3,amr,caf"
SEALED = {
    "format_whitelist": f"{VIDEO_FORMATS},{RAW_FORMATS},{AUDIO_FORMATS}",
    "protocol_whitelist": "none",
}
# Decoders pad a picture before they compare it with this.
PIXEL_CAP = {"max_pixels": str(limits.MAX_VIDEO_PIXELS * 21 // 20)}

PLAYLIST = rb"(?is).{0,3}(#EXTM3U|ffconcat|\[playlist\]|v=0\s|.*<(MPD|ASX|smil|playlist)\b)"
ISO_MEDIA = rb"(?s)....(ftyp|mdat|wide)"


def open_container(content: Content) -> InputContainer:
    limits.check_bytes("video", content.size, limits.MAX_VIDEO_BYTES)
    content.seek(0)
    try:
        return av.open(
            content, "r", options=PIXEL_CAP, container_options=SEALED, metadata_errors="replace"
        )
    except av.FFmpegError as error:
        raise MediaError(_why_unreadable(content.head)) from error


def _why_unreadable(head: bytes) -> str:
    if re.match(PLAYLIST, head):
        return "The file is a playlist, which only points to other files. Use the video itself."
    if re.match(ISO_MEDIA, head):
        return "The video is broken: its index is damaged, or was lost when the file was cut short."
    return "The file is not a video in any known format, or it is broken."


def main_stream(container: InputContainer) -> VideoStream:
    """The moving picture, as opposed to cover art and thumbnails."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & stills]
    if not streams and container.streams.audio:
        raise MediaError("The file holds audio only, with no picture.")
    if not streams:
        raise MediaError("The file holds no video, or it is broken.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise MediaError("The video's codec is not supported.")
    return max(streams, key=_likeness_to_footage)


def _likeness_to_footage(stream: VideoStream) -> tuple[bool, bool, int]:
    """Some writers store cover art as an ordinary stream of one JPEG or PNG."""
    codec = stream.codec_context
    return stream.frames != 1, codec.name not in ("mjpeg", "png", "bmp"), codec.width * codec.height

"""Decodes a video, as far as it can be read."""

import itertools
import math
import os
from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags
from av.video.frame import VideoFrame

from tracking.frames import Frame
from tracking.media import limits
from tracking.media.clock import Clock
from tracking.media.container import PIXEL_CAP, main_stream
from tracking.media.limits import MediaError
from tracking.media.source import Content
from tracking.media.upright import Upright

# Threads cost time and memory, so they are used only where one might not keep up.
PIXELS_A_SECOND_PER_THREAD = 1920 * 1080 * 31
MAX_THREADS = min(os.cpu_count() or 1, 4)
MAX_PACKETS_BEFORE_A_PICTURE = 3000
# These store only the order of decoding, which runs in step with the pictures that come out.
FORMATS_WITHOUT_PTS = ("avi", "asf")
# FFmpeg guesses a raw stream's length from its bit rate, and a broadcast's from stamps that jump.
GUESSED_LENGTH = Flags.no_timestamps | Flags.ts_discont
INDEXED_FORMATS = ("mov", "matroska")
# Which of these a browser really plays is for the page to find out.
BROWSER_TYPES = {"mov": "video/mp4", "matroska": "video/webm"}
BROWSER_CODECS = ("h264", "hevc", "vp8", "vp9", "av1", "libdav1d")


class Video:
    """Can be iterated once. The first picture is decoded at once, so a bad file fails early."""

    is_photo = False

    def __init__(self, container: InputContainer, content: Content) -> None:
        self.container = container
        self.stream = main_stream(container)
        rate = float(self.stream.average_rate or self.stream.guessed_rate or 0)
        self.rate = rate if 0.01 < rate < 1000 else 25.0
        stated = None if Flags(container.format.flags) & GUESSED_LENGTH else container.duration
        self.duration = stated / av.time_base if stated and stated > 0 else None
        limits.check_length(self.duration or 0, self.stream.frames)
        self._content = content
        self._tick = float(self.stream.time_base or 0)
        self._by_dts = container.format.name in FORMATS_WITHOUT_PTS
        self._started = self._damaged = self._cut_short = False
        self._set_up_decoder()

        pictures = self._decode()
        first = next(pictures, None)
        if first is None:
            # A decoder that meets `PIXEL_CAP` may forget the size that it refused.
            cause = "broken" if self.stream.codec_context.width else "broken or far too large"
            raise MediaError(f"The video is {cause}: none of its pictures can be decoded.")
        self._started = True
        self._pictures: Iterator[VideoFrame] = itertools.chain([first], pictures)
        self._upright = Upright(first, float(self.stream.sample_aspect_ratio or 1))
        self.size = self._upright.frame(first, 0).luma.shape[::-1]
        self.start = self._stamp(first) or 0.0
        """The first picture's own timestamp, from which the frames' times count."""
        self._clock = Clock(self.start, self.rate, container)

    def __iter__(self) -> Iterator[Frame]:
        for count, picture in enumerate(self._pictures, 1):
            time = self._clock.tick(self._stamp(picture))
            limits.check_length(time, count)
            if (picture.width, picture.height) != self._upright.stored_size:
                # A broadcast that goes from SD to HD changes the shape of its pixels as well.
                aspect = self.stream.codec_context.sample_aspect_ratio
                self._upright = Upright(picture, float(aspect or 1))
            yield self._upright.frame(picture, time)

    def skip_to(self, time: float) -> None:
        """Before iterating: start at the last key frame before `time`, if the file has an index."""
        if time > 0 and self.duration and self.container.format.name.startswith(INDEXED_FORMATS):
            self.container.seek(int((self.start + time) / self._tick), stream=self.stream)
            self._pictures = self._decode()

    @property
    def progress(self) -> float:
        if self.duration:
            return min(self._clock.time / self.duration, 1)
        return self._content.tell() / self._content.size

    @property
    def browser_type(self) -> str:
        """After the last frame: the media type, if a browser's clock would match the frames'."""
        if self.warning or not self.duration or abs(self.start) > 1e-3:
            return ""
        if self.stream.codec_context.name not in BROWSER_CODECS:
            return ""
        return BROWSER_TYPES.get(self.container.format.name.partition(",")[0], "")

    @property
    def warning(self) -> str:
        if self._cut_short:
            return f"The file is cut short: only its first {self._clock.time:.1f} s were read."
        if self._damaged:
            return "The file is damaged or cut short: some of its pictures could not be read."
        return ""

    def _stamp(self, picture: VideoFrame) -> float | None:
        ticks = picture.dts if self._by_dts else picture.pts
        return None if ticks is None else ticks * self._tick

    def _set_up_decoder(self) -> None:
        codec = self.stream.codec_context
        if codec.width:
            limits.check_pixels("video", codec.width, codec.height, limits.MAX_VIDEO_PIXELS)
        load = codec.width * codec.height * self.rate / PIXELS_A_SECOND_PER_THREAD
        codec.thread_count = min(max(math.ceil(load), 1), MAX_THREADS)
        codec.thread_type = "AUTO"
        # Smoothing a picture that no other is predicted from takes time, and hardly changes it.
        codec.options = {**PIXEL_CAP, "skip_loop_filter": "noref"}

    def _decode(self) -> Iterator[VideoFrame]:
        fruitless = 0
        for packet in itertools.chain(self._packets(), [None]):
            try:
                pictures = self.stream.codec_context.decode(packet)
            except av.FFmpegError:
                # A recording that starts between two key frames is not damaged.
                self._damaged |= self._started
                pictures = []
            fruitless = 0 if pictures else fruitless + 1
            if fruitless > MAX_PACKETS_BEFORE_A_PICTURE and not self._started:
                return
            for picture in pictures:
                self._damaged |= picture.is_corrupt
                yield picture

    def _packets(self) -> Iterator["av.Packet[Any]"]:
        """The stream's packets. All are read, as the stated length may be the sound's."""
        ends: dict[int, int] = {}
        count = 0
        try:
            for packet in self.container.demux():
                index = packet.stream_index
                if (stamp := packet.pts or packet.dts) is not None:
                    ends[index] = max(ends.get(index, 0), stamp + (packet.duration or 0))
                if index == self.stream.index and packet.size:
                    self._damaged |= packet.is_corrupt
                    count += 1
                    yield packet
        except av.FFmpegError:
            self._cut_short = True
        streams = self.container.streams
        reached = max(
            (float(end * (streams[i].time_base or 0)) for i, end in ends.items()), default=0
        )
        self._cut_short |= self._promised_more(count, reached)

    def _promised_more(self, packets: int, reached: float) -> bool:
        frames, tolerance = self.stream.frames, max(0.25, 2 / self.rate)
        if 0 < frames <= packets:
            return False
        # FFmpeg scales an AVI's duration down to the bytes that are left, but not its frame count.
        stated = frames * self._tick if self.container.format.name == "avi" else self.duration
        return stated is not None and reached < stated - tolerance

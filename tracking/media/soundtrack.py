"""A video's sound, on the clock of its frames."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av
from av.audio.frame import AudioFrame
from av.audio.resampler import AudioResampler

from tracking.media.clock import Clock
from tracking.media.video import Video

SAMPLE_RATE = 48000
PIECES_A_SECOND = 40
# Timestamps jitter. Pieces that are nearer than this follow on without a gap.
SHORTEST_GAP = SAMPLE_RATE // 20


def soundtrack(video: Video) -> Iterator[AudioFrame]:
    """Stereo at `SAMPLE_RATE`. Give it a `Video` of its own: it uses up the file's packets."""
    clock = Clock(video.start, PIECES_A_SECOND, video.container)
    position = 0
    for piece in _stereo_pieces(video):
        due = round(clock.tick(piece.time) * SAMPLE_RATE)
        if due + piece.samples <= 0 or due < position - SHORTEST_GAP:
            continue
        if due > position + SHORTEST_GAP:
            position = due
        piece.pts, piece.time_base = position, Fraction(1, SAMPLE_RATE)
        position += piece.samples
        yield piece


def _stereo_pieces(video: Video) -> Iterator[AudioFrame]:
    """Damaged sound is left out, since the pictures are what matters."""
    decodable = [stream for stream in video.container.streams.audio if stream.codec_context]
    resamplers: dict[tuple[str, str, int], AudioResampler] = {}
    if not decodable:
        return
    with suppress(av.FFmpegError):
        video.container.seek(0)
    with suppress(av.FFmpegError):
        for packet in video.container.demux(decodable[0]):
            with suppress(av.FFmpegError):
                for piece in packet.decode():
                    # Broadcasts switch between stereo and surround; a resampler takes one kind.
                    kind = piece.format.name, piece.layout.name, piece.sample_rate
                    if kind not in resamplers:
                        resamplers[kind] = AudioResampler("fltp", "stereo", SAMPLE_RATE)
                    yield from resamplers[kind].resample(piece)

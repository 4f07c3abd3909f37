"""A whole video or photo at once, so that each track's final verdict covers all its rows."""

import io
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO

import cv2
import numpy as np

from tracking.arrays import Image
from tracking.engines import Engine
from tracking.frames import Frame
from tracking.identity.gallery import Gallery
from tracking.pipeline import Loop, Tracker
from tracking.pipeline.hindsight import with_hindsight
from tracking.pipeline.renaming import Renaming
from tracking.portraits import upright
from tracking.results import UNKNOWN, FrameResult, Pose, Split, Verdict
from tracking.rows import ROW, Presence, RowFile, Rows, presences
from tracking.views import look_at

THUMBNAIL_SIZE = 96
BURST_FRAMES, BURST_PIXELS = 15, 8_000_000


@dataclass(frozen=True, slots=True)
class AnalyzedTrack:
    first_seen: float
    last_seen: float
    faces: int
    verdict: Verdict
    jpeg: bytes
    """A small picture of the best view. A long video has thousands of tracks."""


@dataclass(frozen=True)
class Analysis:
    chunks: RowFile
    tracks: dict[int, AnalyzedTrack]

    @property
    def rows(self) -> Rows:
        """All the chunks at once, for a short video."""
        return np.concatenate([np.empty(0, ROW), *self.chunks])


def analyze(
    engine: Engine,
    gallery: Gallery,
    frames: Iterable[Frame],
    loop: Loop | None = None,
    spool: IO[bytes] | None = None,
) -> Analysis:
    """The rows go to `spool`, an empty file, or else stay in memory."""
    tracker = Tracker(engine, gallery, loop=loop, recording=True)
    verdicts: dict[int, Verdict] = {}
    jpegs: dict[int, bytes] = {}
    splits: list[tuple[Split, float]] = []

    def results() -> Iterator[FrameResult]:
        steps = ((frame, tracker.update(frame)) for frame in _in_bursts(_upright(engine, frames)))
        yield from with_hindsight(engine.backend, steps)
        yield tracker.finish()

    def records() -> Iterator[tuple[object, ...]]:
        for index, result in enumerate(results()):
            for summary in result.ended:
                verdicts[summary.track] = summary.verdict
                jpegs[summary.track] = _small_jpeg(summary.thumbnail)
            splits.extend((split, result.time) for split in result.splits)
            for face in result.faces:
                yield index, result.time, face.track, face.box, face.pose, face.landmarks

    chunks = RowFile(io.BytesIO() if spool is None else spool)
    chunks.extend(records())
    for split, reported_at in splits:
        chunks.apply(split, reported_at)
    present = presences(chunks)
    final = _one_face_a_person(present, verdicts)
    tracks = {
        t: AnalyzedTrack(seen.first_seen, seen.last_seen, seen.faces, final[t], jpegs[t])
        for t, seen in present.items()
    }
    return Analysis(chunks, tracks)


def name_again(
    engine: Engine, gallery: Gallery, frames: Iterable[Frame], chunks: RowFile
) -> dict[int, Verdict]:
    """Each track's verdict against another gallery, from views at the stored boxes."""
    present = presences(chunks)
    running = defaultdict[int, Renaming](lambda: Renaming(engine, gallery))
    verdicts = dict.fromkeys(present, UNKNOWN)
    numbered, index = enumerate(_upright(engine, frames)), -1
    for row in itertools.chain.from_iterable(chunks):
        while index < row["frame"]:
            index, frame = next(numbered)
        track = int(row["track"])
        if running[track].is_curious(frame.time):
            score, pose = (1 + engine.detector.sure_score) / 2, Pose(*row["pose"].tolist())
            look = look_at(engine.face_model, frame, row["box"], row["landmarks"], score, pose)
            running[track].observe(look)
        if row["time"] == present[track].last_seen:
            verdicts[track] = running.pop(track).verdict()
    return _one_face_a_person(present, verdicts)


def _upright(engine: Engine, frames: Iterable[Frame]) -> Iterator[Frame]:
    """A lone frame is a photo, which may lie on its side with nothing to say so."""
    rest = iter(frames)
    first = list(itertools.islice(rest, 2))
    if len(first) == 1:
        first = [upright(engine.detector, first[0])]
    return itertools.chain(first, rest)


def _in_bursts(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decoder and tracker push each other out of the CPU's caches, so each gets a longer turn."""
    for first in frames:
        more = min(BURST_FRAMES, BURST_PIXELS // first.luma.size)
        yield from [
            _reduced(frame) for frame in itertools.chain([first], itertools.islice(frames, more))
        ]


def _reduced(frame: Frame) -> Frame:
    """Make the top of the pyramid while the decoder's picture is still in the cache."""
    frame.level(2)
    return frame


def _small_jpeg(picture: Image) -> bytes:
    small = cv2.resize(picture, (THUMBNAIL_SIZE, THUMBNAIL_SIZE), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _one_face_a_person(
    present: Mapping[int, Presence], verdicts: Mapping[int, Verdict]
) -> dict[int, Verdict]:
    """Of tracks that share a frame and a name, only the most confident keeps the name."""
    final: dict[int, Verdict] = {}
    for track in sorted(present, key=lambda track: -verdicts[track].confidence):
        taken = {final[other].person_id for other in present[track].beside if other in final}
        final[track] = UNKNOWN if verdicts[track].person_id in taken - {None} else verdicts[track]
    return final

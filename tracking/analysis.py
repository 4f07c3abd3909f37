"""A whole video or photo at once, so that each track's final verdict covers all its rows."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.arrays import Image
from tracking.engines import Engine
from tracking.frames import Frame
from tracking.identity.evidence import Evidence, View
from tracking.identity.gallery import Gallery
from tracking.pipeline import Loop, Tracker
from tracking.portraits import upright
from tracking.results import UNKNOWN, FrameResult, Pose, Verdict
from tracking.views import look_at

ROW = np.dtype(
    [
        ("frame", np.int32),
        ("time", np.float64),
        ("track", np.int32),
        ("box", np.float32, 4),
        ("pose", np.float32, 3),
        ("landmarks", np.float32, (5, 2)),
    ]
)
Rows = NDArray[np.void]

LOOK_EVERY_S = 0.3
THUMBNAIL_SIZE = 96


@dataclass(frozen=True, slots=True)
class AnalyzedTrack:
    first_seen: float
    last_seen: float
    verdict: Verdict
    jpeg: bytes
    """A small picture of the best view. A long video has thousands of tracks."""

    @property
    def thumbnail(self):  # type: ignore
        return cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), 1)


@dataclass(frozen=True)
class Analysis:
    rows: Rows
    """One for each face in each frame, in frame order."""
    tracks: dict[int, AnalyzedTrack]


def analyze(
    engine: Engine, gallery: Gallery, frames: Iterable[Frame], loop: Loop | None = None
) -> Analysis:
    tracker = Tracker(engine, gallery, loop=loop)
    verdicts: dict[int, Verdict] = {}
    jpegs: dict[int, bytes] = {}
    splits = []

    def results() -> Iterator[FrameResult]:
        yield from map(tracker.update, _upright(engine, frames))
        yield tracker.finish()

    def records() -> Iterator[tuple[object, ...]]:
        for index, result in enumerate(results()):
            for summary in result.ended:
                verdicts[summary.track] = summary.verdict
                jpegs[summary.track] = _small_jpeg(summary.thumbnail)
            splits.extend(result.splits)
            for face in result.faces:
                yield index, result.time, face.track, face.box, face.pose, face.landmarks

    rows = np.fromiter(records(), ROW)
    for split in splits:
        later = rows["track"][np.searchsorted(rows["time"], split.since) :]
        later[later == split.track] = split.successor
    spans = _spans(rows)
    final = _one_face_a_person(rows, {track: verdicts[track] for track in spans})
    return Analysis(
        rows, {t: AnalyzedTrack(*span, final[t], jpegs[t]) for t, span in spans.items()}
    )


def name_again(
    engine: Engine, gallery: Gallery, frames: Iterable[Frame], rows: Rows
) -> dict[int, Verdict]:
    """Each track's verdict against another gallery, from views at the stored boxes."""
    evidence = {track: Evidence(engine.calibration) for track in _spans(rows)}
    last_look = dict.fromkeys(evidence, -np.inf)
    numbers = np.ascontiguousarray(rows["frame"])
    for index, frame in enumerate(_upright(engine, frames)):
        for row in rows[slice(*np.searchsorted(numbers, [index, index + 1]))]:
            track = int(row["track"])
            if frame.time - last_look[track] < LOOK_EVERY_S:
                continue
            last_look[track] = frame.time
            score, pose = (1 + engine.detector.sure_score) / 2, Pose(*row["pose"].tolist())
            look = look_at(engine.face_model, frame, row["box"], row["landmarks"], score, pose)
            if evidence[track].wants(look.quality, gallery):
                vector = engine.embedder.embed(look.crop(engine.detector)[None])[0]
                evidence[track].add(View(vector, look.quality))
    return _one_face_a_person(rows, {t: seen.verdict(gallery) for t, seen in evidence.items()})


def _upright(engine: Engine, frames: Iterable[Frame]) -> Iterator[Frame]:
    """A lone frame is a photo, which may lie on its side with nothing to say so."""
    rest = iter(frames)
    first = list(itertools.islice(rest, 2))
    if len(first) == 1:
        first = [upright(engine.detector, first[0])]
    return itertools.chain(first, rest)


def _small_jpeg(picture: Image) -> bytes:
    small = cv2.resize(picture, (THUMBNAIL_SIZE, THUMBNAIL_SIZE), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _spans(rows: Rows) -> dict[int, tuple[float, float]]:
    """Each track's first and last time."""
    tracks, first = np.unique(rows["track"], return_index=True)
    _, from_end = np.unique(rows["track"][::-1], return_index=True)
    times = zip(rows["time"][first].tolist(), rows["time"][::-1][from_end].tolist(), strict=True)
    return dict(zip(tracks.tolist(), times, strict=True))


def _one_face_a_person(rows: Rows, verdicts: Mapping[int, Verdict]) -> dict[int, Verdict]:
    """Of tracks that share a frame and a name, only the most confident keeps the name."""
    order = np.argsort(rows["track"], kind="stable")
    tracks, starts = np.unique(rows["track"][order], return_index=True)
    frames_of = dict(zip(tracks.tolist(), np.split(rows["frame"][order], starts)[1:], strict=True))
    frame_count = int(rows["frame"].max(initial=0)) + 1
    occupied: dict[int, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(frame_count, bool))
    final = dict(verdicts)
    for track, verdict in sorted(verdicts.items(), key=lambda item: -item[1].confidence):
        if verdict.person_id is None:
            continue
        if occupied[verdict.person_id][frames_of[track]].any():
            final[track] = UNKNOWN
        else:
            occupied[verdict.person_id][frames_of[track]] = True
    return final

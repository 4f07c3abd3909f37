"""The job that finds a person's turning head in a video, and keeps only the heads."""

import io
from collections.abc import Iterator
from typing import IO

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from enrollment.eigenspaces.models import FOLDER, Sequence
from enrollment.eigenspaces.sequences import SOMEONE_ELSE, check_length, refusing_bad_input, turn_of
from enrollment.engine import current_engine
from enrollment.errors import Refusal
from enrollment.files import discard, storing
from enrollment.gallery import load_gallery
from enrollment.jobs import Run
from tracking.analysis import Analysis, analyze
from tracking.frames import Frame
from tracking.media import open_video
from tracking.media.replay import frames_of
from tracking.pose.turns import cut_heads
from tracking.rows import ROW, Rows

TRACKING_SHARE = 0.8
RIVAL_SHARE = 0.5
"""Another face that is this prominent beside the main one makes it unclear whose turn is meant."""


def cut_sequence(sequence: Sequence, run: Run) -> None:
    try:
        file = default_storage.open(sequence.borrowed or str(sequence.upload))
    except FileNotFoundError as error:
        raise Refusal("The video was deleted before its faces were read.") from error
    with file, refusing_bad_input():
        if sequence.borrowed:
            rows, done = np.frombuffer(sequence.rows, ROW), 0.0
        else:
            rows, done = turn_of(_rows_of(sequence.person_id, _track(file, run))), TRACKING_SHARE
        heads = []
        for index, (frame, row) in enumerate(frames_of(file, rows)):
            run.report(done + (1 - done) * index / len(rows))
            heads.append(cut_heads([frame], row["box"][None], np.radians(row["pose"][2:]))[0])
    if len(heads) < len(rows):
        raise Refusal("The video's file is damaged: some of the track's frames cannot be read.")
    yaws, content = rows["pose"][:, 0], io.BytesIO()
    np.savez(content, heads=heads, yaws=yaws, times=rows["time"])
    with storing(FOLDER, ".npz", ContentFile(content.getvalue())) as [stored], run.finishing():
        discard([str(sequence.upload)])
        sequence.row.update(
            upload="",
            rows=b"",
            file=stored,
            frames=len(rows),
            min_yaw=float(yaws.min()),
            max_yaw=float(yaws.max()),
        )


def _track(file: IO[bytes], run: Run) -> Analysis:
    engine = current_engine()
    with open_video(file) as video:

        def frames() -> Iterator[Frame]:
            for frame in video:
                check_length(frame.time)  # A browser's recording states no duration.
                run.report(TRACKING_SHARE * video.progress)
                yield frame

        return analyze(engine, load_gallery(engine), frames())


def _rows_of(person_id: int, analysis: Analysis) -> Rows:
    """The tracks that are named as the person; or else the main one, unless it is another's.

    Someone else's head in this person's sequence would stay when that someone is erased.
    """
    rows, owners = analysis.rows, {n: t.verdict.person_id for n, t in analysis.tracks.items()}
    if not owners:
        raise Refusal("No face was found in the video.")
    theirs = [track for track, owner in owners.items() if owner == person_id]
    if not theirs:
        prominence = np.bincount(rows["track"], rows["box"][:, 3])
        main = int(prominence.argmax())
        if owners[main] is not None:
            raise Refusal(SOMEONE_ELSE)
        is_main = rows["track"] == main
        beside = rows[~is_main & np.isin(rows["frame"], rows["frame"][is_main])]
        rivals = np.bincount(beside["track"], beside["box"][:, 3], 1)
        if rivals.max() > RIVAL_SHARE * prominence[main]:
            raise Refusal(
                "The video shows several faces, and none was recognised as this person. "
                "Analyze it under Videos, and pick the track."
            )
        theirs = [main]
    return rows[np.isin(rows["track"], theirs)]

"""Results as text, a chunk at a time, so that their size costs no memory. See docs/videos.md."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from facetrack_web.exports import csv_lines
from tracking.results import Verdict
from tracking.rows import Rows

COLUMNS = "source frame time track x y w h yaw pitch roll name confidence person_id".split()  # noqa: SIM905
CSV_HEADER = csv_lines([COLUMNS])

Verdicts = Mapping[int, Verdict]


def as_csv(source: str, chunks: Iterable[Rows], verdicts: Verdicts) -> Iterator[str]:
    """Without the header. Text is quoted once for each track, and only numbers for each row."""
    start = csv_lines([[source, ""]]).rstrip("\r\n")
    ends = {
        track: csv_lines([["", verdict.name, round(verdict.confidence, 4), verdict.person_id]])
        for track, verdict in verdicts.items()
    }
    numbers = "%d,%.4f,%d" + ",%.1f" * 7
    for rows in chunks:
        yield "".join(start + numbers % row + ends[row[2]] for row in _numbers(rows))


def as_mot(chunks: Iterable[Rows]) -> Iterator[str]:
    """MOTChallenge counts frames and pixels from 1."""
    for rows in chunks:
        yield "".join(
            f"{frame + 1},{track},{x + 1:.1f},{y + 1:.1f},{w:.1f},{h:.1f},1,-1,-1,-1\n"
            for frame, _, track, x, y, w, h, *_ in _numbers(rows)
        )


def as_json(facts: dict[str, Any], chunks: Iterable[Rows], verdicts: Verdicts) -> Iterator[str]:
    """One object: `facts`, and then the list `faces`."""
    yield json.dumps({**facts, "faces": []}, ensure_ascii=False).removesuffix("]}")
    for index, rows in enumerate(chunks):
        yield ", " * (index > 0) + json.dumps(faces(rows, verdicts), ensure_ascii=False)[1:-1]
    yield "]}\n"


def faces(rows: Rows, verdicts: Verdicts) -> list[dict[str, Any]]:
    """The CSV's columns, but for `source`, and the five landmarks."""
    landmarks = rows["landmarks"].astype(float).round(1).tolist()
    found = []
    for (frame, time, track, *measures), points in zip(_numbers(rows), landmarks, strict=True):
        verdict = verdicts[track]
        named = verdict.name, round(verdict.confidence, 4), verdict.person_id
        values = frame, round(time, 4), track, *measures, *named
        found.append(dict(zip(COLUMNS[1:], values, strict=True), landmarks=points))
    return found


def _numbers(rows: Rows) -> Iterator[tuple[Any, ...]]:
    """Frame, time, track, box and pose, as Python's numbers."""
    measures = np.hstack([rows["box"], rows["pose"]]).astype(float).round(1) + 0.0  # No -0.0.
    columns = rows["frame"], rows["time"], rows["track"], *measures.T
    return zip(*(column.tolist() for column in columns), strict=True)

"""The suites' metrics. Results and truth are rows of the results CSV, as dictionaries."""

import csv
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from tracking.arrays import Floats
from tracking.geometry import centres, sizes

Row = dict[str, Any]
Scores = dict[str, float]


def score(suite: Path, results: list[Row]) -> Scores:
    with (suite / "truth.csv").open(newline="", encoding="utf-8-sig") as file:
        truth = list(csv.DictReader(file))
    if not truth:
        return {}
    metric = {"tracking": tracking, "detection": detection, "pose": pose}.get(suite.name, identity)
    return {name: round(float(value), 3) for name, value in metric(truth, results).items()}


def grouped(rows: list[Row], *keys: str) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(str(row[key]) for key in keys)].append(row)
    return groups


def boxes_of(rows: list[Row]) -> Floats:
    return np.array([[float(row[key]) for key in "xywh"] for row in rows]).reshape(-1, 4)


def matches(truth: list[Row], results: list[Row]) -> list[tuple[Row, Row]]:
    """Pair boxes one to one in each frame.

    The data sets draw face boxes differently, so overlap would measure the convention.
    A pair needs centres within 0.4 of the true size, and sizes within a factor of two.
    """
    found, pairs = grouped(results, "source", "frame"), []
    for key, wanted in grouped(truth, "source", "frame").items():
        true, given = boxes_of(wanted), boxes_of(found[key])
        true_size = sizes(true)[:, None]
        offset = np.linalg.norm(centres(true)[:, None] - centres(given), axis=2) / true_size
        close = (offset < 0.4) & (np.abs(np.log2(sizes(given) / true_size)) < 1)
        assigned = zip(*linear_sum_assignment(np.where(close, offset, 1e3)), strict=True)
        pairs += [(wanted[i], found[key][j]) for i, j in assigned if close[i, j]]
    return pairs


def identity(truth: list[Row], results: list[Row]) -> Scores:
    """An input is `wrong` if any row, in any frame, names someone who is not in it."""
    found = grouped(results, "source")
    right = wrong = 0
    for row in truth:
        names = {r["name"].replace(" ", "_") for r in found[row["source"],] if r["name"]}
        wrong += bool(names - {row["person"]})
        right += names == {row["person"]}
    return {"named": right / sum(bool(row["person"]) for row in truth), "wrong": wrong}


def tracking(truth: list[Row], results: list[Row]) -> Scores:
    """`id_recall` counts only the boxes that each person's one best track covers."""
    pairs = [
        ((true["source"], true["person"]), (given["source"], given["track"]))
        for true, given in matches(truth, results)
    ]
    cover = Counter(pairs)
    people, tracks = sorted({p for p, _ in cover}), sorted({t for _, t in cover})
    table = np.array([[cover[p, t] for t in tracks] for p in people], ndmin=2)
    last: dict[tuple[str, str], tuple[str, str]] = {}
    switches = 0
    for person, track in pairs:
        switches += last.get(person, track) != track
        last[person] = track
    return {
        "recall": len(pairs) / len(truth),
        "id_recall": table[linear_sum_assignment(table, maximize=True)].sum() / len(truth),
        "switches": switches,
        "rows_per_true_box": len(results) / len(truth),
    }


def detection(truth: list[Row], results: list[Row]) -> Scores:
    hits = len(matches(truth, results))
    return {"recall": hits / len(truth), "false": len(results) - hits}


def pose(truth: list[Row], results: list[Row]) -> Scores:
    """Mean absolute error in degrees for the largest face of each picture that has one."""
    found = grouped([row for row in results if row["yaw"] != ""], "source")
    pairs = [
        (true, max(found[true["source"],], key=lambda row: float(row["w"])))
        for true in truth
        if found[true["source"],]
    ]
    errors = {
        angle: float(np.mean([abs(float(t[angle]) - float(r[angle])) for t, r in pairs]))
        for angle in (("yaw", "pitch") if pairs else ())
    }
    return {"found": len(pairs) / len(truth), **errors}

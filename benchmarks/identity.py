"""Names as a camera shows them, frame by frame: python -m benchmarks.identity SUITE MODELS"""

import argparse
import csv
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.score import Row, Scores, score
from tracking.engines import Engine, load_engine
from tracking.identity.gallery import Gallery
from tracking.media import open_footage
from tracking.pipeline import Tracker
from tracking.portraits import PortraitError, embed_portrait, find_portraits
from tracking.training.datasets import read_picture

ENGINES = ("neural", "builtin", "subspace")
PROMPT_S, FRONTAL_DEGREES = 0.5, 20


def suite_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("suite", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("--only", nargs="+", choices=ENGINES, default=ENGINES)
    return parser


def chosen_engines(options: argparse.Namespace) -> Iterator[Engine]:
    return (load_engine(name, options.models, "cpu") for name in options.only)


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def people_in(suite: Path) -> dict[Path, str]:
    """Who each input shows; nothing for a stranger."""
    with (suite / "truth.csv").open(newline="", encoding="utf-8-sig") as file:
        return {suite / "inputs" / row["source"]: row["person"] for row in csv.DictReader(file)}


def gallery_of(engine: Engine, suite: Path) -> Gallery:
    vectors = {}
    for path in sorted(suite.glob("gallery/*")):
        try:
            found = find_portraits(engine, read_picture(path))
            found.faces[0].require_usable()
            vectors[path.stem] = embed_portrait(engine, found.image, found.faces[0].box)
        except PortraitError as error:
            print(f"{path.name}: {error}", file=sys.stderr)
    names = dict(enumerate(vectors))
    return Gallery(engine.stamp, list(names), np.array(list(vectors.values())), names)


def shown(engine: Engine, gallery: Gallery, path: Path) -> Iterator[Row]:
    tracker = Tracker(engine, gallery)
    with open_footage(path) as footage:
        for frame in footage:
            for face in tracker.update(frame).faces:
                frontal = max(abs(face.pose.yaw), abs(face.pose.pitch)) <= FRONTAL_DEGREES
                name = face.verdict.name
                yield {"source": path.name, "time": frame.time, "name": name, "frontal": frontal}


def live_scores(engine: Engine, suite: Path) -> Scores:
    """`prompt` is the share of the named clips that had the name within 0.5 s of a frontal face."""
    gallery = gallery_of(engine, suite)
    clips = [list(shown(engine, gallery, path)) for path in people_in(suite)]

    def first(rows: list[Row], key: str) -> float:
        return next((row["time"] for row in rows if row[key]), math.inf)

    named = [rows for rows in clips if first(rows, "name") < math.inf]
    prompt = sum(first(rows, "name") - first(rows, "frontal") <= PROMPT_S for rows in named)
    scores = score(suite, [row for rows in clips for row in rows])
    return scores | {"prompt": round(prompt / max(len(named), 1), 3)}


def main() -> None:
    options = suite_parser(__doc__).parse_args()
    print_table(
        ["Engine", "Named", "Wrong", f"Of the named, within {PROMPT_S} s"],
        [[e.name, *live_scores(e, options.suite).values()] for e in chosen_engines(options)],
    )


if __name__ == "__main__":
    main()

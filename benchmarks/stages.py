"""Where the time goes, and what the closed loop buys: python -m benchmarks.stages SUITE MODELS

Times are CPU milliseconds a frame, over all of the suite's clips, through the library.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.score import Row, score
from tracking.analysis import analyze
from tracking.engines import Engine, load_engine
from tracking.frames import Frame
from tracking.identity.gallery import Gallery
from tracking.media import open_footage
from tracking.motion.bodies import BodyTracker
from tracking.pipeline import Loop, Tracker, batch
from tracking.pipeline.identity import Identity
from tracking.pipeline.lookout import Lookout
from tracking.portraits import embed_portrait, find_portraits

STAGES = {
    "motion": [(BodyTracker, "update"), (BodyTracker, "correct")],
    "detection": [(Lookout, "survey"), (Lookout, "search")],
    "alignment": [(batch, "align"), (batch, "take_templates"), (batch, "_level")],
    "pose": [(batch, "_estimate_poses")],
    "identity": [(Identity, "observe"), (Identity, "collect"), (Identity, "conclude")],
}
LOOPS = {
    "closed loop": Loop(),
    "no face feedback": Loop(face_feedback=False),
    "no motion": Loop(motion=False),
}


def enrolled(engine: Engine, folder: Path) -> Gallery:
    paths = sorted(folder.glob("*"))
    found = [find_portraits(engine, np.asarray(cv2.imread(str(path)), np.uint8)) for path in paths]
    vectors = [embed_portrait(engine, each.image, each.faces[0].box) for each in found]
    if not vectors:
        return Gallery.empty(engine.stamp)
    names = dict(enumerate(path.stem for path in paths))
    return Gallery(engine.stamp, list(names), np.array(vectors), names)


def measure(
    engine: Engine, gallery: Gallery, clips: list[Path], loop: Loop
) -> tuple[list[Row], dict[str, float]]:
    seconds: dict[str, float] = dict.fromkeys(["decoding", *STAGES], 0.0)
    counts: Counter[str] = Counter()

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            began = time.thread_time()
            result = function(*arguments)
            seconds[stage] += time.thread_time() - began
            return result

        return run

    def decoded(path: Path) -> Iterator[Frame]:
        with open_footage(path) as footage:
            frames, following = iter(footage), timed("decoding", next)
            while frame := following(frames, None):
                counts["frames"] += 1
                yield frame

    with ExitStack() as stack:
        for stage, places in STAGES.items():
            for owner, name in places:
                stack.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        began = time.thread_time()
        results = {path: analyze(engine, gallery, decoded(path), loop).rows for path in clips}
        total = time.thread_time() - began
    seconds |= {"the rest": total - sum(seconds.values()), "all": total}
    rows: list[Row] = [
        {"source": path.name, "frame": int(row["frame"]), "track": int(row["track"]), "name": ""}
        | dict(zip("xywh", row["box"].tolist(), strict=True))
        for path, found in results.items()
        for row in found
    ]
    return rows, {stage: 1e3 * spent / counts["frames"] for stage, spent in seconds.items()}


def empty_room(engine: Engine, loop: Loop, rate: int = 15, seconds: int = 60) -> float:
    """A still 640 x 480 scene with sensor noise."""
    rng = np.random.default_rng(0)
    room = cv2.resize(rng.uniform(40, 220, (12, 16)), (640, 480), interpolation=cv2.INTER_NEAREST)
    lumas = [(room + rng.normal(0, 3, room.shape)).astype(np.uint8) for _ in range(16)]
    tracker, began = Tracker(engine, Gallery.empty(engine.stamp), loop=loop), time.thread_time()
    for index in range(rate * seconds):
        luma = lumas[index % len(lumas)]
        tracker.update(Frame(index / rate, luma, lambda: np.dstack(3 * lumas[:1])))
    return 1e3 * (time.thread_time() - began) / (rate * seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("models", type=Path)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    clips = sorted(options.suite.glob("inputs/*"))
    columns = ["decoding", *STAGES, "the rest", "all", "empty room", "accuracy"]
    print("| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for name in ("neural", "builtin"):
        engine = load_engine(name, options.models, "cpu")
        gallery = enrolled(engine, options.suite / "gallery")
        for label, loop in LOOPS.items():
            rows, times = measure(engine, gallery, clips, loop)
            figures = [f"{spent:.2f}" for spent in (*times.values(), empty_room(engine, loop))]
            scores = ", ".join(f"{k} {v:g}" for k, v in score(options.suite, rows).items())
            print(f"| {name}, {label} |", " | ".join(figures), f"| {scores} |")


if __name__ == "__main__":
    main()

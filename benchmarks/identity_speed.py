"""What embedding and matching cost, in CPU time: python -m benchmarks.identity_speed MODELS"""

import argparse
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.identity import ENGINES, print_table
from tracking.arrays import Floats
from tracking.engines import Engine, load_engine
from tracking.geometry import CROP_SIZE
from tracking.identity.embedder import unit
from tracking.identity.evidence import Evidence, View
from tracking.identity.gallery import Gallery
from tracking.training.datasets import read_picture

PORTRAIT = Path(__file__).parent.parent / "frontend/static/samples/hopper.jpg"
GALLERIES = ((200, 1), (10_000, 1), (10_000, 5))


def milliseconds(call: Callable[[], object]) -> str:
    return f"{1000 * median(timeit.repeat(call, timer=time.process_time, repeat=99, number=1)):.2f}"


def judge(engine: Engine, gallery: Gallery, vector: Floats) -> None:
    evidence = Evidence(engine.calibration)
    evidence.add(View(vector, 1.0))
    evidence.verdict(gallery)


def costs(engine: Engine) -> list[object]:
    crops = cv2.resize(read_picture(PORTRAIT)[110:350, 140:380], (CROP_SIZE, CROP_SIZE))[None]
    vector = engine.embedder.embed(crops)[0]
    row: list[object] = [engine.name, milliseconds(partial(engine.embedder.embed, crops))]
    for people, photos in GALLERIES:
        ids = list(range(people)) * photos
        vectors = unit(
            np.random.default_rng(0).standard_normal((len(ids), len(vector)), np.float32)
        )
        gallery = Gallery(engine.stamp, ids, vectors, dict.fromkeys(ids, "someone"))
        row.append(milliseconds(partial(judge, engine, gallery, vector)))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    models = parser.parse_args().models
    cv2.setNumThreads(1)
    threadpool_limits(1)
    matching = [f"Match {people:,} people × {photos}, ms" for people, photos in GALLERIES]
    rows = [costs(load_engine(name, models, "cpu")) for name in ENGINES]
    print_table(["Engine", "Embed a face, ms", *matching], rows)


if __name__ == "__main__":
    main()

"""The face network on held-out people and scenes: python -m benchmarks.detector DATA MODELS"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.detection.detector import Detector
from tracking.detection.network import FaceNetwork
from tracking.detection.search import resized, scan
from tracking.detection.yunet import YuNet
from tracking.frames import Frame
from tracking.geometry import centres, sizes
from tracking.hub import YUNET
from tracking.training.datasets import Sources, read_picture
from tracking.training.detector_material import CUTOUT_CONTEXT, CUTOUT_SIZE, Cutout, gather
from tracking.weights import SHIPPED

SCORES = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
FACE_SIZES = (16, 24, 48)
MOST_HEADS = 200
PORTRAIT = Path(__file__).parents[1] / "frontend/static/samples/collins.jpg"


def row(label: str, values: list[float]) -> None:
    print(f"{label:36}" + "".join(f"{value:8.3f}" for value in values))


def as_frame(luma: Image) -> Frame:
    return Frame.from_bgr(np.dstack([luma] * 3))


def false_scores(detector: Detector, pictures: list[Image]) -> Floats:
    return np.concatenate([scan(detector, as_frame(p), 16, SCORES[0]).scores for p in pictures])


def find(detector: Detector, head: Cutout, size: int) -> tuple[float, float]:
    """The head's score, and the mean distance of its landmarks from the labels in face sizes."""
    picture = resized(head.levels[0], size * CUTOUT_CONTEXT / CUTOUT_SIZE)
    found = scan(detector, as_frame(picture), 16, SCORES[0])
    middle = len(picture) / 2
    near = np.linalg.norm(centres(found.boxes) - middle, axis=1) < 0.4 * size
    found = found[near & (np.abs(np.log2(sizes(found.boxes) / size)) < 1)]
    if not len(found):
        return 0, np.nan
    landmarks = (found.landmarks[0] - middle) * CUTOUT_CONTEXT / len(picture)
    return float(found.scores[0]), float(np.linalg.norm(landmarks - head.landmarks, axis=1).mean())


def milliseconds(call: Callable[[], object]) -> float:
    """CPU time for one call, in the best of ten runs."""
    runs = []
    for _ in range(10):
        start = time.process_time()
        for _ in range(20):
            call()
        runs.append((time.process_time() - start) / 20)
    return 1000 * min(runs)


def report_speed(detector: Detector, scenes: list[Image]) -> None:
    portrait = read_picture(PORTRAIT)
    cases = {
        "320 x 240, no face": [as_frame(np.asarray(cv2.resize(s, (320, 240)))) for s in scenes[:8]],
        "64 x 64, one face": [Frame.from_bgr(resized(portrait[25:217, 130:322], 1 / 3))],
    }
    for name, frames in cases.items():
        passes = [partial(scan, detector, frame, 16, 0.5, largest=64) for frame in frames]
        row(
            f"{type(detector).__name__}, ms, {name}", [float(np.mean([*map(milliseconds, passes)]))]
        )


def main() -> None:
    parser = Sources.parser(__doc__)
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="the folder to measure")
    arguments = parser.parse_args()
    sources, network = Sources.from_arguments(arguments), FaceNetwork(folder=arguments.weights)
    cv2.setNumThreads(1)
    _, held_out = gather(sources)
    row("score above", list(SCORES))
    scenes = held_out.backdrops["scenes"]
    # Each scene gives four, mirrored and upturned, because false faces are rare.
    varied = [
        *scenes,
        *(np.asarray(cv2.flip(s, way), np.uint8) for s in scenes for way in (-1, 0, 1)),
    ]
    scores, megapixels = false_scores(network, varied), sum(p.size for p in varied) / 1e6
    row(
        f"false a megapixel, of {megapixels:.0f}", [(scores > s).sum() / megapixels for s in SCORES]
    )
    for name, heads in held_out.heads.items():
        heads = heads[:: len(heads) // MOST_HEADS + 1]
        for size in FACE_SIZES:
            scores, errors = np.array([find(network, head, size) for head in heads]).T
            label = f"{len(heads)} {name}, {size} px, error {np.nanmean(errors):.3f}"
            row(label, [(scores > score).mean() for score in SCORES])
    for detector in (network, YuNet(sources.models / YUNET.filename)):
        report_speed(detector, scenes)


if __name__ == "__main__":
    main()

"""Check the GPU against the CPU, and time both: python -m benchmarks.gpu

Needs only NumPy, SciPy, OpenCV, ONNX Runtime and CuPy, and makes its own input.
"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tracking.alignment.template import Templates, follow
from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.devices import open_backend
from tracking.frames import Frame
from tracking.geometry import FACE_TEMPLATE, rolls
from tracking.pipeline.batch import MOST_STEPS
from tracking.pose.estimator import PoseEstimator

PORTRAIT = Path(__file__).parent.parent / "frontend/static/samples/collins.jpg"
CAMERAS, COLUMNS, ROWS, CELL = 16, 4, 4, 120
MOST_PIXELS, MOST_DEGREES = 0.1, 0.5


@dataclass(frozen=True)
class Outcome:
    warps: Floats
    poses: Floats
    seconds: float


def crowd(camera: int, shift: float) -> Image:
    """Sixteen heads in a grid, moved by `shift` pixels."""
    head = np.asarray(cv2.imread(str(PORTRAIT), cv2.IMREAD_GRAYSCALE))[31:211, 136:316]
    grid = np.tile(cv2.resize(head, (CELL, CELL), interpolation=cv2.INTER_AREA), (ROWS, COLUMNS))
    matrix = np.array([[1, 0, shift], [0, 1, shift * camera / CAMERAS]])
    return np.asarray(cv2.warpAffine(grid, matrix, (640, 480)), np.uint8)


def frames_of(pictures: list[Image]) -> list[Frame]:
    """One for each face. They are new, so that the timing includes their upload."""
    cameras = [Frame(0.0, picture, picture.copy) for picture in pictures]
    return [frame for frame in cameras for _ in range(COLUMNS * ROWS)]


def run_stages(backend: Backend, repeats: int = 1) -> Outcome:
    """Align 256 faces in 16 frames and estimate their poses. The fastest repeat counts."""
    places = (np.indices((COLUMNS, ROWS)).reshape(2, -1).T + 0.5) * CELL
    places = np.tile(places, (CAMERAS, 1)).astype(np.float32)
    start = np.hstack([np.full_like(places, (64, 0)), places])
    boxes = np.hstack([places - (30, 36), np.full_like(places, (60, 72))]).astype(np.float32)
    landmarks = places[:, None] + 80 * FACE_TEMPLATE
    before, after = ([crowd(camera, shift) for camera in range(CAMERAS)] for shift in (0, 2.5))
    model = Templates.take(backend, frames_of(before), backend.upload(start))
    estimator = PoseEstimator.shipped(backend)

    def once() -> Outcome:
        frames, began = frames_of(after), time.perf_counter()
        fitted = follow(backend, model, frames, backend.upload(start), MOST_STEPS, tolerance=0)
        warps, poses = backend.download(fitted.warps), estimator.estimate(frames, boxes, landmarks)
        return Outcome(warps, poses, time.perf_counter() - began)

    return min((once() for _ in range(repeats)), key=lambda outcome: outcome.seconds)


def disagreement(first: Outcome, second: Outcome) -> tuple[float, float]:
    """The largest differences, in pixels and in degrees."""
    angles = (
        np.abs(first.poses - second.poses).max(),
        np.abs(rolls(first.warps) - rolls(second.warps)).max(),
    )
    return float(np.abs(first.warps - second.warps).max()), float(max(angles))


def main() -> int:
    cv2.setNumThreads(1)
    cpu, gpu = run_stages(CPU, 5), run_stages(open_backend("cuda"), 20)
    pixels, degrees = disagreement(cpu, gpu)
    print(f"256 faces: CPU {cpu.seconds * 1e3:.1f} ms, GPU {gpu.seconds * 1e3:.1f} ms")
    print(f"{cpu.seconds / gpu.seconds:.1f} times as fast; within {pixels:.3f} px, {degrees:.2f}°")
    return int(pixels > MOST_PIXELS or degrees > MOST_DEGREES)


if __name__ == "__main__":
    sys.exit(main())

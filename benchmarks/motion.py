"""What the body tracker costs and sees: python -m benchmarks.motion [VIDEO...]"""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from tracking.frames import Frame
from tracking.media import open_footage
from tracking.motion.bodies import BodyTracker


def still_scene() -> Iterator[Frame]:
    """Ten seconds of 640 x 480 at 30 frames a second, in which only the sensor's noise changes."""
    random = np.random.default_rng(0)
    room = np.asarray(cv2.resize(random.uniform(40, 220, (24, 32, 3)), (640, 480)))
    pictures = [(room + random.normal(0, 4, room.shape)).astype(np.uint8) for _ in range(7)]
    for index in range(300):
        yield Frame.from_bgr(pictures[index % len(pictures)], index / 30)


def report(name: str, frames: Iterable[Frame]) -> None:
    tracker, spent, motions = BodyTracker(), 0.0, []
    for frame in frames:
        start = time.thread_time()
        motions.append(tracker.update(frame))
        spent += time.thread_time() - start
    bodies = {body.number for motion in motions for body in motion.bodies}
    print(
        f"{name}: {1000 * spent / len(motions):.3f} ms a frame, {len(bodies)} bodies,"
        f" {sum(motion.cut for motion in motions)} cuts,"
        f" unsteady in {np.mean([motion.unsteady for motion in motions]):.0%} of frames"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="*")
    videos = parser.parse_args().videos
    cv2.setNumThreads(1)
    report("still scene", still_scene())
    for path in videos:
        with open_footage(path) as footage:
            report(path.name, footage)


if __name__ == "__main__":
    main()

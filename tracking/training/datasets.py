"""The public face sets, with boxes and landmarks model-labelled by YuNet."""

import argparse
import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from tracking.arrays import Floats, Image
from tracking.detection.detector import Detections
from tracking.detection.search import scan
from tracking.detection.yunet import YuNet
from tracking.frames import Frame
from tracking.geometry import centres, crop_face, sizes, warps_from_landmarks
from tracking.hub import YUNET

HELD_OUT_PERCENT = 15


@dataclass(frozen=True)
class Sources:
    data: Path
    models: Path
    cache: Path

    @staticmethod
    def parser(description: str | None) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the folder that holds faces/ and scenes/")
        parser.add_argument("models", type=Path, help="the folder that holds YuNet and SFace")
        parser.add_argument("--cache", type=Path, default=Path("training-cache"))
        return parser

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> "Sources":
        arguments.cache.mkdir(parents=True, exist_ok=True)
        return cls(arguments.data, arguments.models, arguments.cache)


@dataclass(frozen=True)
class LabelledFace:
    path: Path
    person: str
    box: Floats
    landmarks: Floats
    score: float

    @property
    def held_out(self) -> bool:
        return is_held_out(self.person)

    def image(self) -> Image:
        return read_picture(self.path)

    def crop(self) -> Image:
        return crop_face(self.image(), warps_from_landmarks(self.landmarks))


def is_held_out(person: str) -> bool:
    """No embedder or pose estimator learns from these people, so they can measure it."""
    return zlib.crc32(person.encode()) % 100 < HELD_OUT_PERCENT


def read_picture(path: Path) -> Image:
    return np.asarray(cv2.imread(str(path)), np.uint8)


def labelled_faces(sources: Sources, name: str) -> list[LabelledFace]:
    """The main face of each picture in `faces/<name>`, without those where YuNet finds none."""
    paths = sorted((sources.data / "faces" / name).rglob("*.jpg"))
    cached = sources.cache / f"labels-{name}.npy"
    if not cached.exists():
        detector = YuNet(sources.models / YUNET.filename)
        np.save(cached, [_label(detector, path) for path in tqdm(paths, name, disable=None)])
    return [
        LabelledFace(path, _person(name, path), row[:4], row[4:14].reshape(5, 2), float(row[14]))
        for path, row in zip(paths, np.load(cached), strict=True)
        if row[14] > 0
    ]


def _person(name: str, path: Path) -> str:
    by_file = {"congress": path.stem, "london": path.stem.split("_")[0]}
    return f"{name}/{by_file.get(name, path.parent.name)}"


def _label(detector: YuNet, path: Path) -> Floats:
    image = read_picture(path)
    # Tight crops need some surroundings before YuNet takes them for faces.
    margin = max(image.shape) // 8
    frame = Frame.from_bgr(np.pad(image, ((margin, margin), (margin, margin), (0, 0))))
    found: Detections = scan(detector, frame, max(frame.luma.shape) / 12, detector.weak_score)
    if not len(found):
        return np.zeros(15, np.float32)
    off_centre = np.linalg.norm(centres(found.boxes) - (frame.width / 2, frame.height / 2), axis=1)
    main = found.placed(1, -margin, -margin)[[np.argmax(sizes(found.boxes) - off_centre)]]
    return np.concatenate([main.boxes[0], main.landmarks.ravel(), main.scores])

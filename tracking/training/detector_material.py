"""What the face network's training pictures are made from: cut-out heads and faceless backdrops."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.detection.detector import Detections
from tracking.detection.search import resized, scan
from tracking.detection.yunet import YuNet
from tracking.frames import Frame
from tracking.geometry import centres, crop_face, shrink, sizes, warp_patch
from tracking.hub import YUNET
from tracking.training.datasets import (
    HELD_OUT_PERCENT,
    LabelledFace,
    Sources,
    labelled_faces,
    read_picture,
)

CUTOUT_SIZE = 128
CUTOUT_CONTEXT = 2.3
MATTE_SIZE = 64
PLAIN_WALL_SETS = ("london", "pointing04")
# These two people are the pose benchmark. At a pitch of 90 degrees no face shows.
LEFT_OUT = re.compile(r"person(09|10)|person\d{5}[+-]90")
MIN_LABEL_SCORE = 0.75
FRAMES_PER_VIDEO = 30


@dataclass(frozen=True, slots=True)
class Cutout:
    """A square around a face. Lengths are in face sizes, and measured from the box's centre."""

    levels: list[Image]
    matte: Image
    sides: Floats
    landmarks: Floats


@dataclass
class Material:
    heads: dict[str, list[Cutout]] = field(default_factory=dict)
    backdrops: dict[str, list[Image]] = field(default_factory=dict)


def gather(sources: Sources) -> tuple[Material, Material]:
    """The material to train on, and that of the people and scenes that are held out."""
    labeller = YuNet(sources.models / YUNET.filename)
    training, held_out = Material(), Material()
    for name in ("lfw", "congress", *PLAIN_WALL_SETS):
        for index, face in enumerate(filter(_usable, labelled_faces(sources, name))):
            material, image = held_out if face.held_out else training, face.image()
            matte = _unlike_wall(image, face) if name in PLAIN_WALL_SETS else None
            cutout = cut_out(_grey(image), face.box, face.landmarks, matte)
            material.heads.setdefault(name, []).append(cutout)
            if index % (10 if name == "lfw" else 2) == 0:
                body = _without_faces(_grey(image), face.box[None])
                material.backdrops.setdefault("bodies", []).append(body)
                material.backdrops.setdefault("close-ups", []).append(_grey(image))
    for path in sorted((sources.data / "scenes").glob("*.jpg")):
        image = read_picture(path)
        kept_back = zlib.crc32(path.name.encode()) % 100 < HELD_OUT_PERCENT
        faces = scan(labeller, Frame.from_bgr(image), 10, 0.6)
        backdrops = (held_out if kept_back else training).backdrops.setdefault("scenes", [])
        backdrops.append(_without_faces(_grey(image), faces.boxes))
    for path in sorted((sources.data / "video").glob("*.mp4")):
        for image in _some_frames(path):
            faces = scan(labeller, Frame.from_bgr(image), 12, labeller.weak_score)
            _add_footage(training, _grey(image), faces)
    return training, held_out


def _usable(face: LabelledFace) -> bool:
    return face.score > MIN_LABEL_SCORE and not LEFT_OUT.match(face.path.name)


def _grey(image: Image) -> Image:
    return Frame.from_bgr(image).luma


def _some_frames(path: Path) -> Iterator[Image]:
    video = cv2.VideoCapture(str(path))
    count = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
    for index in range(count):
        if video.grab() and index % max(count // FRAMES_PER_VIDEO, 1) == 0:
            yield np.asarray(video.retrieve()[1], np.uint8)


def _add_footage(material: Material, luma: Image, faces: Detections) -> None:
    clear = faces[(faces.scores > MIN_LABEL_SCORE) & (sizes(faces.boxes) > 20)]
    for box, landmarks in zip(clear.boxes, clear.landmarks, strict=True):
        material.heads.setdefault("video", []).append(cut_out(luma, box, landmarks, None))
    backdrop = resized(_without_faces(luma, faces.boxes), min(960 / luma.shape[1], 1))
    material.backdrops.setdefault("video", []).append(backdrop)


def cut_out(luma: Image, box: Floats, landmarks: Floats, matte: Image | None) -> Cutout:
    size, centre = sizes(box), centres(box)
    warp = np.array([CUTOUT_CONTEXT * size, 0, *centre])
    picture = crop_face(luma, warp, CUTOUT_SIZE)
    matte = np.full_like(luma, 255) if matte is None else matte
    matte[[0, -1]] = matte[:, [0, -1]] = 0
    matte = np.pad(warp_patch(matte, warp, MATTE_SIZE)[1:-1, 1:-1], 1)
    return Cutout(
        [picture, shrink(picture, 2), shrink(picture, 4)],
        np.asarray(cv2.blur(matte, (2, 2)), np.uint8),
        box[2:] / size,
        (landmarks - centre) / size,
    )


def _unlike_wall(image: Image, face: LabelledFace) -> Image:
    """The person's outline. Without it, profiles would only ever be seen against a plain wall."""
    colours = cv2.cvtColor(cv2.blur(image, (3, 3)), cv2.COLOR_BGR2Lab)[::2, ::2].astype(np.float32)
    wall = np.median(colours[: len(colours) // 2, [8, 16, -16, -8]], axis=(0, 1))
    change = colours - wall
    person = ((change[..., 0] < -45) | (np.hypot(change[..., 1], change[..., 2]) > 6)).astype("u1")
    cv2.fillConvexPoly(person, cv2.convexHull((face.landmarks / 2).astype(np.int32)), 1)
    closed = cv2.morphologyEx(person, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = cv2.fillPoly(np.zeros_like(person), [max(outlines, key=cv2.contourArea)], 255)
    return np.asarray(cv2.resize(filled, image.shape[1::-1]), np.uint8)


def _without_faces(luma: Image, boxes: Floats) -> Image:
    """Hair, ears, necks and clothes stay. Each face becomes what lies below it, upside down."""
    blanked = luma.copy()
    for box in boxes:
        oval = np.zeros_like(luma)
        cv2.ellipse(oval, (centres(box).tolist(), (1.1 * box[2:]).tolist(), 0), 1, -1)
        chin = min(int(box[1] + 1.05 * box[3]), len(luma) - 1)
        below = luma[np.clip(2 * chin - np.arange(len(luma)), 0, len(luma) - 1)]
        np.copyto(blanked, below, where=oval > 0)
    return blanked

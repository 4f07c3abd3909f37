"""The training heads: small grey pictures around each face, with their angles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tracking.alignment.face_model import FaceModel, Subspaces
from tracking.arrays import Floats, Image
from tracking.frames import Frame
from tracking.geometry import centres, crop_face, turned
from tracking.pose.framing import landmark_rolls
from tracking.training.datasets import LabelledFace

SIZE = 80
BOX_HEIGHT = 50
"""A head's picture is SIZE pixels wide, with the face's box this high in its middle."""

MIN_SCORE = 0.8
"""Below this, YuNet has often boxed a neck or the top of a head."""

MAX_PITCH = 45
"""Taking the steepest views at their stated 60° makes the usual range less exact."""

SUITE_PEOPLE = ("pointing04/Person09", "pointing04/Person10")
LONDON_YAWS = {
    "right_profile": -90,
    "right_3quarter": -45,
    "front": 0,
    "left_3quarter": 45,
    "left_profile": 90,
}


@dataclass(frozen=True)
class Head:
    person: str
    sitting: str
    """The Pointing'04 series, whose stated angles all share one error. Empty in other sets."""
    picture: Image
    backdrop: Image
    """255 where the picture shows a studio's plain wall."""
    roll: float
    landmarks: Floats
    """In box heights from the box's centre, with the roll taken out."""
    angles: tuple[float, float] | None
    """Yaw and pitch, where the set states them."""


def nodded(head: Head, random: np.random.Generator) -> Head:
    """In profile a nod is a turn of the picture, so any profile can show any pitch."""
    if head.angles is None or abs(head.angles[0]) < 75:
        return head
    (yaw, pitch), nod = head.angles, random.normal(0, 8)
    return replace(head, roll=head.roll - np.radians(nod) * np.sign(yaw), angles=(yaw, pitch + nod))


def stated_angles(face: LabelledFace) -> tuple[float, float] | None:
    match face.person.split("/")[0]:
        case "pointing04":
            pitch, yaw = re.findall(r"[+-]\d+", face.path.stem)
            return float(yaw), float(np.clip(int(pitch), -MAX_PITCH, MAX_PITCH))
        case "london":
            return LONDON_YAWS[face.path.parent.name.split("_", 1)[1]], 0.0
    return None


def training_heads(faces: Sequence[LabelledFace], studio: bool = False) -> list[Head]:
    model = FaceModel(Subspaces.load())
    return [_cut(face, model, studio) for face in faces if face.score >= MIN_SCORE]


def _cut(face: LabelledFace, model: FaceModel, studio: bool) -> Head:
    image, centre, height = face.image(), centres(face.box), face.box[3]
    around = crop_face(image, np.array([height * SIZE / BOX_HEIGHT, 0, *centre]), SIZE)
    # The pipeline levels a face's landmarks before it takes their roll.
    missing = model.missing_rolls([Frame.from_bgr(image)], face.landmarks[None])[0]
    landmarks = turned(face.landmarks, missing)
    roll = float(landmark_rolls(landmarks))
    level = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
    return Head(
        face.person,
        face.path.stem[:9] if face.person.startswith("pointing04") else "",
        np.asarray(cv2.cvtColor(around, cv2.COLOR_BGR2GRAY), np.uint8),
        _backdrop(around) if studio else np.zeros((SIZE, SIZE), np.uint8),
        roll,
        (landmarks - centre) / height @ level,
        stated_angles(face),
    )


def _backdrop(bgr: Image) -> Image:
    """What is bright and colourless, and reaches the picture's border."""
    _, saturation, value = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV))
    wall = (saturation < 30) & (value > 0.75 * np.percentile(value[: SIZE // 2], 90))
    _, regions = cv2.connectedComponents(np.pad(wall, 1, constant_values=True).astype(np.uint8))
    outside = (regions[1:-1, 1:-1] == regions[0, 0]).astype(np.uint8) * 255
    return np.asarray(cv2.GaussianBlur(outside, (3, 3), 0), np.uint8)

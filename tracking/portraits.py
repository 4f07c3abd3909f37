"""Faces in a still photo: finding them, judging them, and embedding one for the gallery."""

from dataclasses import dataclass

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.detection.detector import Detections, Detector
from tracking.detection.search import embedding_crop, resized, scan, scan_around, scan_thoroughly
from tracking.engines import Engine
from tracking.frames import Frame
from tracking.geometry import (
    CROP_SIZE,
    centres,
    crop_face,
    overlaps,
    rolls,
    sizes,
    turned,
    warps_from_landmarks,
)
from tracking.identity.embedder import unit
from tracking.identity.evidence import USABLE_QUALITY, Evidence, View
from tracking.identity.gallery import Gallery
from tracking.identity.quality import share_in_picture
from tracking.results import Box, Pose, Verdict
from tracking.views import Look, look_at

SMALLEST_PORTRAIT = 36
"""Pixels. A smaller face would name the wrong people."""

CAUSES = {
    "closer": "small",
    "face the camera": "turned away",
    "more light": "dark",
    "hold still": "blurred",
}

COMFORTABLE_SIZE = 90
FRONTAL_YAW, FRONTAL_PITCH = 18, 25
"""Pitch has more room: some faces read 20° off when they are level."""
DIM_LUMA = 55
BLURRED = 0.36
CUT_OFF_BELOW = 0.5
BYSTANDER_SHARE = 0.7
ORIENTATION_PIXELS = 512


class PortraitError(ValueError):
    """The photo has no face that can be enrolled. The message is for the user."""


@dataclass(frozen=True, slots=True)
class Portrait:
    box: Box
    landmarks: Floats
    pose: Pose
    quality: float
    hints: tuple[str, ...]
    prominent: bool
    """False for a bystander: far smaller than the main face, or far nearer the edge."""
    cut_off: bool

    def require_usable(self) -> None:
        """A face that shows too little would never be named, or would pass for others as poor."""
        if self.quality < USABLE_QUALITY:
            causes = ["cropped too tightly"] if self.cut_off else [CAUSES[h] for h in self.hints]
            raise PortraitError(
                f"The face is {' and '.join(causes) or 'partly covered or unclear'}, so it could "
                "not be recognised. Use a sharp, well-lit photo of the whole head from the front."
            )


@dataclass(frozen=True, slots=True)
class Portraits:
    image: Image
    faces: list[Portrait]
    """The most prominent first."""


def find_portraits(engine: Engine, bgr: Image) -> Portraits:
    frame = upright(engine.detector, Frame.from_bgr(bgr))
    found = scan_thoroughly(engine.detector, frame)
    if not len(found):
        raise PortraitError("No face was found in the photo.")
    face_sizes = sizes(found.boxes)
    if face_sizes.max() < SMALLEST_PORTRAIT:
        raise PortraitError(
            f"The face is too small: {face_sizes.max():.0f} pixels across, "
            f"and at least {SMALLEST_PORTRAIT} are needed."
        )
    found = _levelled(engine, frame, found[face_sizes >= SMALLEST_PORTRAIT])
    prominence = _prominence(found, frame)
    poses = engine.pose.estimate([frame] * len(found), found.boxes, found.landmarks)
    faces = []
    for index in np.argsort(-prominence):
        box, landmarks, pose = (
            found.boxes[index],
            found.landmarks[index],
            Pose(*poses[index].tolist()),
        )
        look = look_at(engine.face_model, frame, box, landmarks, float(found.scores[index]), pose)
        prominent = bool(prominence[index] > BYSTANDER_SHARE * prominence.max())
        cut_off = share_in_picture(warps_from_landmarks(landmarks), frame) < CUT_OFF_BELOW
        judged = look.quality, _hints(look, pose), prominent, cut_off
        faces.append(Portrait(Box(*box.tolist()), landmarks, pose, *judged))
    return Portraits(frame.bgr, faces)


def embed_portrait(engine: Engine, bgr: Image, box: Box) -> Floats:
    """The face at `box` is detected again, since another engine may have drawn the box."""
    detector, frame, wanted = engine.detector, Frame.from_bgr(bgr), np.array(box, np.float32)
    found = scan_around(detector, frame, wanted, 0.6, detector.weak_score, zoom=3)
    if not len(found):
        found = scan_thoroughly(detector, frame)
    agreement = overlaps(wanted[None], found.boxes)[0]
    if not (agreement > 0.3).any():
        raise PortraitError("No face was found at that place in the photo.")
    face = _levelled(engine, frame, found[[agreement.argmax()]])
    crop = embedding_crop(detector, frame, face.boxes[0], face.landmarks[0])
    return unit(engine.embedder.embed(_variations(crop)).sum(axis=0))


def likely_same_person(engine: Engine, gallery: Gallery, vector: Floats) -> Verdict:
    """Who a camera would take this portrait for; of two entries with its face, the closer."""
    return Evidence.of(engine.calibration, View(vector, 1.0)).likeliest(gallery)


def upright(detector: Detector, photo: Frame) -> Frame:
    """The photo, turned by quarters if that shows a far more convincing face."""
    small = resized(photo.bgr, min(ORIENTATION_PIXELS / max(photo.width, photo.height), 1))
    convincing = detector.sure_score + 0.5 * (1 - detector.sure_score)
    as_given = _best_upright_score(detector, small)
    if as_given >= convincing:
        return photo
    scores = {
        turns: _best_upright_score(detector, _quarter_turned(small, turns)) for turns in (1, 2, 3)
    }
    best = max(scores, key=scores.__getitem__)
    if scores[best] < max(convincing, as_given + 0.05):
        return photo
    # A group whose faces are too small for the reduced copy is upright all the same.
    if scan_thoroughly(detector, photo).scores.max(initial=0) >= scores[best]:
        return photo
    return Frame.from_bgr(_quarter_turned(photo.bgr, best), photo.time)


def _variations(crop: Image) -> Image:
    """The face as cameras may show it. A photo is embedded once, so it can afford several."""

    def zoomed(factor: float) -> Image:
        return crop_face(crop, CROP_SIZE * np.array([1 / factor, 0, 0.5, 0.5]))

    soft = cv2.GaussianBlur(crop, (0, 0), 1.4)
    return np.stack([crop, crop[:, ::-1], zoomed(1.06), zoomed(0.95)[:, ::-1], soft])


def _levelled(engine: Engine, frame: Frame, found: Detections) -> Detections:
    missing = engine.face_model.missing_rolls([frame] * len(found), found.landmarks)
    return Detections(found.boxes, turned(found.landmarks, missing), found.scores)


def _quarter_turned(image: Image, quarter_turns: int) -> Image:
    return np.ascontiguousarray(np.rot90(image, quarter_turns))


def _best_upright_score(detector: Detector, image: Image) -> float:
    found = scan(detector, Frame.from_bgr(image), 2 * detector.face_sizes[0], detector.sure_score)
    level = np.abs(rolls(warps_from_landmarks(found.landmarks))) < 45
    return float(found.scores[level].max(initial=0))


def _prominence(found: Detections, frame: Frame) -> Floats:
    """Size, less for a face toward the edge: a photographer puts the subject in the middle."""
    off_centre = np.abs(centres(found.boxes) / (frame.width, frame.height) - 0.5).max(axis=1)
    prominence: Floats = sizes(found.boxes) * (1 - 3 * np.minimum(off_centre, 0.5) ** 2)
    return prominence


def _hints(look: Look, pose: Pose) -> tuple[str, ...]:
    face = look.patch[16:42, 12:36]
    detail = np.abs(np.diff(face, 2, axis=0)).mean() + np.abs(np.diff(face, 2, axis=1)).mean()
    faults = {
        "closer": sizes(look.box) < COMFORTABLE_SIZE,
        "face the camera": abs(pose.yaw) > FRONTAL_YAW or abs(pose.pitch) > FRONTAL_PITCH,
        "more light": np.percentile(face, 75) < DIM_LUMA,
        "hold still": detail < BLURRED * face.std(),
    }
    return tuple(hint for hint, applies in faults.items() if applies)

"""Held-out people as several cameras would see them, through an engine's own detector."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from tracking.arrays import Floats, Image
from tracking.detection.search import resized, scan_around
from tracking.engines import Engine
from tracking.frames import Frame
from tracking.geometry import centres, sizes
from tracking.results import Pose
from tracking.training.datasets import LabelledFace, Sources, labelled_faces
from tracking.views import Look, look_at

PICTURES_A_PERSON = {"lfw": 6, "congress": 1, "london": 10, "umist": 12}
ONE_SITTING = ("london", "umist")
"""The sets whose pictures of a person come from one room on one day."""

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Camera:
    """A camera and its room, the same for everyone who sits before it."""

    face_size: float
    blur: float
    noise: float
    gain: float
    side_light: float
    jpeg_quality: int

    def film(self, face: LabelledFace, rng: np.random.Generator) -> tuple[Image, Floats]:
        """The picture, and the face's box in it."""
        factor = self.face_size / float(sizes(face.box))
        image, box = resized(face.image(), factor), face.box * factor
        across = (np.arange(image.shape[1]) - centres(box)[0]) / box[2]
        light = self.gain * (1 + self.side_light * np.tanh(4 * across))[:, None]
        seen = cv2.GaussianBlur(image, (0, 0), self.blur) * light
        seen += rng.normal(0, self.noise, (*image.shape[:2], 1))
        options = (cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality)
        jpeg = cv2.imencode(".jpg", np.clip(seen, 0, 255).astype(np.uint8), options)[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8), box


CAMERAS = (
    None,  # the picture as it is
    Camera(110, blur=1.0, noise=4, gain=0.9, side_light=0.35, jpeg_quality=70),
    Camera(70, blur=0.7, noise=5, gain=0.5, side_light=-0.2, jpeg_quality=60),
    Camera(100, blur=2.6, noise=2, gain=1.0, side_light=0.0, jpeg_quality=60),
    Camera(44, blur=0.5, noise=3, gain=1.1, side_light=0.1, jpeg_quality=70),
    Camera(26, blur=0.4, noise=2, gain=1.0, side_light=0.0, jpeg_quality=75),
)


@dataclass(frozen=True)
class Views:
    """One row for each picture that a camera found a face in."""

    vectors: Floats
    qualities: Floats
    people: Indices
    pictures: Indices
    cameras: Indices
    sets: NDArray[np.str_]


def held_out_faces(sources: Sources) -> list[LabelledFace]:
    faces = []
    for name, most in PICTURES_A_PERSON.items():
        candidates = [face for face in labelled_faces(sources, name) if face.held_out]
        taken: Counter[str] = Counter()
        for index in np.random.default_rng(0).permutation(len(candidates)):
            face = candidates[index]
            taken[face.person] += 1
            if taken[face.person] <= most:
                faces.append(face)
    return faces


def looks(engine: Engine, faces: list[LabelledFace]) -> Iterator[tuple[int, int, Look]]:
    """Picture number, camera number, and the face as the pipeline would judge it."""
    rng, detector = np.random.default_rng(0), engine.detector
    for picture, face in enumerate(tqdm(faces, engine.name, disable=None)):
        for number, camera in enumerate(CAMERAS):
            image, box = camera.film(face, rng) if camera else (face.image(), face.box)
            frame = Frame.from_bgr(image)
            found = scan_around(detector, frame, box, 0.5, detector.weak_score)
            if len(found):
                best = found[[int(found.scores.argmax())]]
                pose = Pose(*engine.pose.estimate([frame], best.boxes, best.landmarks)[0].tolist())
                seen = best.boxes[0], best.landmarks[0], float(best.scores[0]), pose
                yield picture, number, look_at(engine.face_model, frame, *seen)


def held_out_views(engine: Engine, sources: Sources) -> Views:
    faces = held_out_faces(sources)
    rows = [
        (engine.embedder.embed(look.crop(engine.detector)[None])[0], look.quality, picture, camera)
        for picture, camera, look in looks(engine, faces)
    ]
    vectors, qualities, pictures, cameras = map(np.array, zip(*rows, strict=True))
    people = np.unique([face.person for face in faces], return_inverse=True)[1]
    sets = np.array([face.person.partition("/")[0] for face in faces])
    return Views(vectors, qualities, people[pictures], pictures, cameras, sets[pictures])

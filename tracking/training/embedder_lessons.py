"""The faces that the teacher has labelled. A label costs four student passes, so it is kept."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tracking.arrays import Image
from tracking.geometry import CROP_SIZE
from tracking.hub import SFACE
from tracking.training.datasets import LabelledFace, Sources, labelled_faces
from tracking.training.embedder_faces import Inventor
from tracking.training.embedder_teacher import EARLY_CHANNELS, LATE_CHANNELS, Lesson, Teacher

CAPACITY = 160_000
TEACHER_BATCH = 8
REAL_SHARE = 0.2
HINT_STEPS = 12  # for each standard deviation, when hints are stored as bytes
RECORD = np.dtype(
    [
        ("face", np.uint8, (CROP_SIZE, CROP_SIZE)),
        ("vectors", np.float32, 128),
        ("early", np.int8, (14, 14, EARLY_CHANNELS)),
        ("late", np.int8, (7, 7, LATE_CHANNELS)),
        ("parts", np.int8, (49, 128)),
    ]
)


def training_faces(sources: Sources, *names: str) -> list[LabelledFace]:
    return [face for name in names for face in labelled_faces(sources, name) if not face.held_out]


class Lessons:
    """Real faces and their mirror images, then invented ones, in a file of at most 5 GB."""

    def __init__(self, sources: Sources, count: int = 0) -> None:
        """`count` is how many an earlier run left in the cache."""
        colour = training_faces(sources, "lfw", "congress", "london")
        grey = [face for face in training_faces(sources, "umist", "yaleb")[::2] if face.score > 0.8]
        self.real = colour + grey
        self.crops = np.array([face.crop() for face in self.real])
        self._inventor = Inventor(colour, self.crops[: len(colour)])
        self._teacher = Teacher(sources.models / SFACE.filename, self.crops[: len(colour) : 20])
        path = sources.cache / "embedder-lessons.bin"
        self._records = np.memmap(path, RECORD, "r+" if count else "w+", shape=CAPACITY)
        self.count = count
        if not count:
            self._add(self.crops)
            self._add(self.crops[:, :, ::-1])
        vectors = np.array(self._records["vectors"][: 2 * len(self.real)])
        self._centre = torch.from_numpy(vectors.mean(0))
        self._real_targets = self._denoised(torch.from_numpy(vectors) - self._centre)

    def invent(self, rng: np.random.Generator) -> None:
        if self.count + TEACHER_BATCH <= CAPACITY:
            self._add(np.array([self._inventor.invent(rng) for _ in range(TEACHER_BATCH)]))

    def draw(self, rng: np.random.Generator, size: int) -> tuple[Image, Lesson]:
        """Grey crops and their labels. Newer faces are drawn more often, to catch up."""
        real_count = len(self._real_targets)
        real = rng.integers(real_count, size=int(size * max(REAL_SHARE, real_count / self.count)))
        invented = real_count + (self.count - real_count) * rng.power(1.6, size - len(real))
        records = self._records[np.concatenate([real, invented.astype(int)])]
        vectors, *hints = (torch.from_numpy(records[name].copy()) for name in Lesson._fields)
        vectors -= self._centre
        vectors[: len(real)] = self._real_targets[real]
        return records["face"], Lesson(vectors, *(hint.float() / HINT_STEPS for hint in hints))

    def _add(self, crops: Image) -> None:
        for start in range(0, len(crops), TEACHER_BATCH):
            batch = np.ascontiguousarray(crops[start : start + TEACHER_BATCH])
            records = self._records[self.count : self.count + len(batch)]
            records["face"] = [cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY) for crop in batch]
            vectors, *hints = self._teacher.teach(batch)
            records["vectors"] = vectors.numpy()
            for name, hint in zip(Lesson._fields[1:], hints, strict=True):
                records[name] = (hint * HINT_STEPS).round().clamp(-127, 127).numpy()
            self.count += len(batch)

    def _denoised(self, vectors: Tensor) -> Tensor:
        """Each label, pulled toward the mean of its person's labels."""
        names = 2 * [face.person for face in self.real]
        people = torch.from_numpy(np.unique(names, return_inverse=True)[1])
        means = functional.normalize(torch.zeros_like(vectors).index_add(0, people, vectors))
        return vectors + 1.5 * means[people]

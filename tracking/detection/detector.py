"""What every detector offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from tracking.arrays import Floats, Image
from tracking.geometry import centres, intersections, sizes

SAME_FACE_COVER = 0.5


@dataclass(frozen=True, slots=True)
class Detections:
    """Boxes (n, 4), landmarks (n, 5, 2) and scores (n,), as `tracking.geometry` defines them."""

    boxes: Floats
    landmarks: Floats
    scores: Floats

    @classmethod
    def joined(cls, parts: Sequence["Detections"]) -> "Detections":
        if len(parts) < 2:
            return parts[0] if parts else NO_FACES
        return cls(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.landmarks for part in parts]),
            np.concatenate([part.scores for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Any) -> "Detections":
        """A subset, by a mask, a slice or a list of indices."""
        return Detections(self.boxes[chosen], self.landmarks[chosen], self.scores[chosen])

    def placed(self, scale: complex, left: float, top: float) -> "Detections":
        """The same faces in a picture `scale` times as large, with this one's origin at a point.

        A complex scale turns the picture too. Boxes keep their shape and stay upright.
        """
        matrix = np.array([[scale.real, scale.imag], [-scale.imag, scale.real]], np.float32)
        origin = np.array([left, top], np.float32)
        sides = self.boxes[:, 2:] * abs(scale)
        corners = centres(self.boxes) @ matrix + origin - sides / 2
        boxes = np.concatenate([corners, sides], axis=1)
        return Detections(boxes, self.landmarks @ matrix + origin, self.scores)

    def merged(self) -> "Detections":
        """One detection a face, best first: the score-weighted mean of those that overlap."""
        if len(self) < 2:
            return self
        areas = sizes(self.boxes) ** 2
        free = np.ones(len(self), bool)
        leaders, shares = [], []
        for leader in np.argsort(-self.scores):
            if not free[leader]:
                continue
            shared = intersections(self.boxes[leader, None], self.boxes)[0]
            # A box that is much larger or smaller is swallowed, but has no say in the mean.
            agrees = free & (shared > SAME_FACE_COVER * np.maximum(areas, areas[leader]))
            weights = agrees * self.scores**4
            free &= shared <= SAME_FACE_COVER * np.minimum(areas, areas[leader])
            leaders.append(leader)
            shares.append(weights / weights.sum())
        mix = np.array(shares, np.float32)
        landmarks = (mix @ self.landmarks.reshape(-1, 10)).reshape(-1, 5, 2)
        return Detections(mix @ self.boxes, landmarks, self.scores[leaders])


NO_FACES = Detections(
    np.zeros((0, 4), np.float32), np.zeros((0, 5, 2), np.float32), np.zeros(0, np.float32)
)


class Detector(Protocol):
    face_sizes: tuple[float, float]
    """The sizes, in pixels, at which one pass finds faces reliably. A pyramid covers the rest."""

    lone_score: float
    """Enough, as the mean of two looks, to report a face in a still picture."""

    birth_score: float
    """Enough to start a track, in a closer look at a hint."""

    sure_score: float
    """Enough to be certain of a face near where a track expects one."""

    weak_score: float
    """Enough to keep a track going, right where it expects its face."""

    hint_score: float
    """Enough to be worth a closer look."""

    def detect(self, image: Image, min_score: float) -> Detections:
        """Every candidate above `min_score` in one pass over luma of any size, unmerged."""

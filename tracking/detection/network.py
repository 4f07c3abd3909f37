"""The project's own face network, the detector of `builtin` and `subspace`.

It has two stages. The scanner is convolved over the picture and proposes squares; the judge sees
each square at one fixed size, decides, and places the box and the landmarks.
"""

from pathlib import Path

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.detection.detector import NO_FACES, Detections
from tracking.geometry import crop_face
from tracking.networks import open_network
from tracking.weights import SHIPPED

SCANNER, JUDGE = "detector.onnx", "detector-judge.onnx"
STRIDES = (8, 16)
CELL_FACE_SIZES = (21.0, 46.0)
VIEW_SIZE = 40
VIEW_CONTEXT = 1.6
# On a logarithmic scale, dimming the light only shifts the values.
LOG_LUMA = np.log((np.arange(256, dtype=np.float32) + 12) / 100)
# The share of the wanted score at which a proposal is worth the judge's time.
PROPOSAL_SHARE = 0.2


class FaceNetwork:
    face_sizes = (16.0, 64.0)
    lone_score = 0.74
    birth_score = 0.96
    sure_score = 0.9
    weak_score = 0.3
    hint_score = 0.25

    def __init__(self, backend: Backend = CPU, folder: Path = SHIPPED) -> None:
        self._scanner = open_network((folder / SCANNER).read_bytes(), backend)
        self._judge = open_network((folder / JUDGE).read_bytes(), backend)

    def detect(self, image: Image, min_score: float) -> Detections:
        return self.judge(image, self.propose(image, PROPOSAL_SHARE * min_score), min_score)

    def propose(self, image: Image, min_score: float) -> Floats:
        """Squares (n, 3) that may hold a face: the centre's x and y, and the face's size."""
        if min(image.shape) < STRIDES[0]:
            return np.zeros((0, 3), np.float32)
        maps = self._scanner.run(None, {"input": cv2.LUT(image, LOG_LUMA)[None, None]})
        return proposals([level[0] for level in maps], min_score)

    def judge(self, image: Image, squares: Floats, min_score: float) -> Detections:
        """The faces in or near the squares."""
        if not len(squares):
            return NO_FACES
        (answers,) = self._judge.run(None, {"input": views(image, squares).astype(np.float32)})
        kept = answers[:, 0] > min_score
        answers, squares = answers[kept], squares[kept]
        points = answers[:, 1:].reshape(-1, 7, 2) * squares[:, None, 2:] + squares[:, None, :2]
        points[:, 1] -= points[:, 0]
        return Detections(points[:, :2].reshape(-1, 4), points[:, 2:], answers[:, 0])


def proposals(maps: list[Floats], min_score: float) -> Floats:
    """Squares (n, 3) from the scanner's maps of peak score, offset and log size, (4, h, w) each."""
    squares = []
    for level, stride, size in zip(maps, STRIDES, CELL_FACE_SIZES, strict=True):
        rows, columns = np.nonzero(level[0] > min_score)
        if len(rows):
            _, right, down, growth = level[:, rows, columns]
            squares.append(
                [(columns + right) * stride, (rows + down) * stride, np.exp(growth) * size]
            )
    return np.concatenate([np.zeros((3, 0)), *squares], axis=1, dtype=np.float32).T


def views(image: Image, squares: Floats) -> Image:
    """What the judge sees of each square, (n, 1, VIEW_SIZE, VIEW_SIZE)."""
    seen = np.empty((len(squares), 1, VIEW_SIZE, VIEW_SIZE), np.uint8)
    for view, (x, y, size) in zip(seen, squares.tolist(), strict=True):
        view[0] = crop_face(image, np.array([VIEW_CONTEXT * size, 0, x, y]), VIEW_SIZE)
    return seen

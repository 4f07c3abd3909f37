"""The project's own embedder: a small residual network on grey faces, taught by SFace."""

from pathlib import Path

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.geometry import shrink
from tracking.identity.embedder import unit
from tracking.networks import open_network
from tracking.weights import SHIPPED

WEIGHTS = SHIPPED / "embedder.onnx"
SIDE = 56
INNER_FACE = np.s_[..., 18:50, 14:42]


def standardised(faces: Image | Floats) -> Floats:
    """Grey faces (n, 56, 56) as the network's input (n, 1, 56, 56), free of gain and offset."""
    values = faces.astype(np.float32)
    inner = values[INNER_FACE]
    values -= inner.mean((1, 2), keepdims=True)
    values /= inner.std((1, 2), keepdims=True) + 2
    return np.clip(values, -5, 5)[:, None]


def reduced(crop: Image) -> Image:
    """A BGR crop as a grey face of the network's size."""
    return shrink(np.asarray(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), np.uint8), len(crop) // SIDE)


class IdentityNetwork:
    def __init__(self, backend: Backend = CPU, path: Path = WEIGHTS) -> None:
        self._network = open_network(path.read_bytes(), backend)

    def glance(self, face: Image) -> Floats:
        """A rougher vector for half the cost, from one grey face of the network's size."""
        return unit(self._network.run(None, {"faces": standardised(face[None])})[0][0])

    def embed(self, crops: Image) -> Floats:
        faces = standardised(np.array([reduced(crop) for crop in crops]))
        # A face and its mirror image err differently, so their sum errs less.
        both = np.concatenate([faces, faces[..., ::-1]])
        vectors = self._network.run(None, {"faces": both})[0]
        return unit(vectors[: len(faces)] + vectors[len(faces) :])

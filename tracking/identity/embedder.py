"""What every embedder offers."""

from typing import Protocol

import numpy as np

from tracking.arrays import Floats, Image


class Embedder(Protocol):
    def embed(self, crops: Image) -> Floats:
        """Unit vectors (n, d) for BGR crops (n, 112, 112, 3) from `geometry.crop_face`."""


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return vectors / lengths

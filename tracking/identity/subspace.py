"""The paper's recogniser: a face is its coefficients in the identity subspace."""

import numpy as np

from tracking.alignment.face_model import FaceModel
from tracking.arrays import Floats, Image
from tracking.frames import Frame
from tracking.geometry import CROP_SIZE
from tracking.identity.embedder import unit

WHOLE_CROP = np.array([[CROP_SIZE, 0, CROP_SIZE / 2, CROP_SIZE / 2]], np.float32)


class SubspaceEmbedder:
    def __init__(self, model: FaceModel) -> None:
        self._model = model

    def coefficients(self, crops: Image) -> Floats:
        """c_d as published, (n, 66)."""
        frames = [Frame.from_bgr(crop) for crop in crops]
        return self._model.identities(self._model.fit(frames, WHOLE_CROP.repeat(len(crops), 0)))

    def embed(self, crops: Image) -> Floats:
        # Whitened, or the first few directions would decide every comparison.
        return unit(self.coefficients(crops) / self._model.subspaces.identity_spread)

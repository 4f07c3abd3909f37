"""The pose of a face that was never seen: Gabor magnitudes, an eigenspace, a regression."""

from collections.abc import Mapping, Sequence

import numpy as np

from tracking.arrays import Array, Floats
from tracking.backend import CPU, Backend
from tracking.frames import Frame
from tracking.pose.framing import head_warps, landmark_rolls
from tracking.pose.gabor import GaborTransform
from tracking.weights import SHIPPED

WEIGHTS = SHIPPED / "pose.npz"
PATCH = 48
GRID = 10
LAYERS = 3
LIMIT = 90.0


class PoseFeatures:
    """Gabor magnitudes, each relative to all the others at its place, so that light drops out."""

    def __init__(self, backend: Backend = CPU) -> None:
        self._xp = backend.xp
        self._transform = GaborTransform(PATCH, GRID, backend=backend)

    def __call__(self, patches: Array) -> Array:
        """(n, PATCH, PATCH) grey levels to (n, features)."""
        xp = self._xp
        # The root evens out lit and shaded skin.
        magnitudes = self._transform(xp.sqrt(patches))
        count, kernels = magnitudes.shape[:2]
        magnitudes = xp.reshape(magnitudes, (count, kernels, GRID * GRID))
        local = xp.sum(magnitudes, axis=1, keepdims=True)
        # The picture's own mean contrast keeps flat places from becoming loud noise.
        floor = xp.sum(local, axis=2, keepdims=True) * (1 / GRID**2) + 1e-3
        return xp.reshape(xp.sqrt(magnitudes / (local + floor)), (count, kernels * GRID * GRID))


class PoseEstimator:
    """Yaw and pitch from a face's place in the eigenspace, and roll from its landmarks.

    Each component is either even or odd under mirroring. So the mirrored face's place costs only
    a change of signs, and the mean of both answers is exactly symmetric.
    """

    def __init__(self, weights: Mapping[str, Floats], backend: Backend = CPU) -> None:
        self._backend = backend
        self._features = PoseFeatures(backend)
        upload = backend.upload
        self._mean, self._components = upload(weights["mean"]), upload(weights["components"])
        self._views = upload(np.stack([np.ones_like(weights["parity"]), weights["parity"]]))
        self._layers = [
            (upload(weights[f"weight{layer}"]), upload(weights[f"bias{layer}"]))
            for layer in range(LAYERS)
        ]
        self._zero = upload(0.0)
        self._mean_of_views = upload([[0.5, 0], [0, 0.5], [-0.5, 0], [0, 0.5]])

    @classmethod
    def shipped(cls, backend: Backend = CPU) -> "PoseEstimator":
        with np.load(WEIGHTS) as weights:
            return cls(weights, backend)

    def estimate(self, frames: Sequence[Frame], boxes: Floats, landmarks: Floats) -> Floats:
        """Yaw, pitch and roll in degrees, (n, 3), for one face in each of n frames.

        The landmarks give only the roll, so they may lag behind a turning head.
        """
        backend = self._backend
        poses = np.empty((len(frames), 3), np.float32)
        if len(frames):
            rolls = landmark_rolls(landmarks)
            patches = backend.sample(frames, backend.upload(head_warps(boxes, rolls)), PATCH)
            poses[:, :2] = backend.download(self.angles(patches)).clip(-LIMIT, LIMIT)
            poses[:, 2] = np.degrees(rolls)
        return poses

    def angles(self, patches: Array) -> Array:
        """Yaw and pitch, (n, 2), of upright heads (n, PATCH, PATCH) on the backend's device."""
        xp, count = self._backend.xp, patches.shape[0]
        places = (self._features(patches) - self._mean) @ self._components
        values = xp.reshape(places[:, None, :] * self._views, (2 * count, places.shape[1]))
        for weight, bias in self._layers[:-1]:
            values = xp.maximum(values @ weight + bias, self._zero)
        weight, bias = self._layers[-1]
        return xp.reshape(values @ weight + bias, (count, 4)) @ self._mean_of_views

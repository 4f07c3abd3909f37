"""The pose of a face that was never seen: Gabor magnitudes, an eigenspace, a regression."""

from collections.abc import Mapping, Sequence

import numpy as np

from tracking.arrays import Array, Floats
from tracking.backend import CPU, Backend
from tracking.frames import Frame
from tracking.pose.framing import head_warps, landmark_rolls
from tracking.pose.gabor import ORIENTATIONS, WAVES_PER_FACE, GaborTransform, mirror_order
from tracking.weights import SHIPPED

WEIGHTS = SHIPPED / "pose.npz"
PATCH = 48
GRID = 10
LIMIT = 90.0


class PoseFeatures:
    """Gabor magnitudes, each relative to all the others at its place, so that light drops out."""

    def __init__(self, backend: Backend = CPU) -> None:
        self._xp = backend.xp
        self._transform = GaborTransform(PATCH, GRID, backend=backend)
        self._every_kernel = backend.upload(np.ones((1, len(WAVES_PER_FACE) * len(ORIENTATIONS))))
        # Adding the picture's mean contrast keeps flat places from becoming loud noise.
        self._with_floor = backend.upload(np.eye(GRID**2) + 1 / GRID**2)
        self._faintest = backend.upload(1e-3)
        mirror = mirror_order(len(WAVES_PER_FACE), GRID)
        half = np.flatnonzero(mirror > np.arange(len(mirror)))
        self._pairs = self._xp.asarray(np.append(half, mirror[half]), device=backend.device)
        self._sum_and_difference = backend.upload(np.sqrt(0.5) * np.array([[1, 1], [1, -1]]))

    def __call__(self, patches: Array) -> Array:
        """(n, PATCH, PATCH) grey levels to (2, n, features): what a mirror keeps, and negates."""
        xp, count = self._xp, patches.shape[0]
        # The root evens out lit and shaded skin.
        magnitudes = xp.reshape(self._transform(xp.sqrt(patches)), (count, -1, GRID * GRID))
        totals = self._every_kernel @ magnitudes @ self._with_floor + self._faintest
        shares = xp.reshape(xp.sqrt(magnitudes / totals), (count, -1))
        pairs = xp.reshape(xp.take(shares, self._pairs, axis=1), (count, 2, -1))
        return xp.permute_dims(self._sum_and_difference @ pairs, (1, 0, 2))


def parity(components: int) -> Floats:
    """What a mirror does to a face's place in the eigenspace."""
    return np.repeat(np.array([1, -1], np.float32), components // 2)


class PoseEstimator:
    """Yaw and pitch from a face's place in the eigenspace, and roll from its landmarks.

    Half the components are even under mirroring, and half are odd. So the mirrored face's place
    costs only a change of signs, and the mean of both answers is exactly symmetric.
    """

    def __init__(self, weights: Mapping[str, Floats], backend: Backend = CPU) -> None:
        self._backend = backend
        self._features = PoseFeatures(backend)
        mean, components, first, last = (
            np.asarray(weights[name], np.float32)
            for name in ("mean", "components", "weight0", "weight2")
        )
        # With one face, each call of the array library costs more than its arithmetic. So the mean
        # and the mirror are folded into the first layer, and the mean of both views into the last.
        first = np.hstack([first, parity(len(first))[:, None] * first])
        layers = [
            (first, np.tile(weights["bias0"], 2) - (mean @ components).ravel() @ first),
            (weights["weight1"], weights["bias1"]),
            (np.vstack([last, last * (-1, 1)]) / 2, weights["bias2"] * (0, 1)),
        ]
        self._layers = [(backend.upload(weight), backend.upload(bias)) for weight, bias in layers]
        self._components, self._zero = backend.upload(components), backend.upload(0.0)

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
            angles = backend.download(self.angles(patches))
            poses[:, :2] = np.minimum(np.maximum(angles, -LIMIT), LIMIT)
            poses[:, 2] = np.degrees(rolls)
        return poses

    def angles(self, patches: Array) -> Array:
        """Yaw and pitch, (n, 2), of upright heads (n, PATCH, PATCH) on the backend's device."""
        xp, count = self._backend.xp, patches.shape[0]
        (first, first_bias), (middle, middle_bias), (last, last_bias) = self._layers
        halves = self._features(patches) @ self._components
        places = xp.reshape(xp.permute_dims(halves, (1, 0, 2)), (count, -1))
        values = xp.maximum(places @ first + first_bias, self._zero)
        values = xp.maximum(xp.reshape(values, (2 * count, -1)) @ middle + middle_bias, self._zero)
        return xp.reshape(values, (count, -1)) @ last + last_bias

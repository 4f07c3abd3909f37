"""The generic frontal face: a mean, a lighting subspace and an identity subspace (section 2.1)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from tracking.alignment.model import Appearance, standardised
from tracking.alignment.solver import Fit, composed, explained, fit
from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.frames import Frame
from tracking.geometry import rolls, scales, warps_from_landmarks
from tracking.results import FacePictures
from tracking.weights import SHIPPED

FACE_MODEL_PATH = SHIPPED / "face_model.npz"
PATCH_SIZE = 40
MOST_STEPS = 10
FRONTAL_FIT, LONGEST_SLIDE = 0.8, 0.2
# Brows to lips, as a step from the face's frame: what Yale B's tight crops show.
INNER_FACE = np.array([[[-0.38], [0.0], [0.0], [0.13]]], np.float32)


def inner_faces(face_warps: Floats) -> Floats:
    """The squares that the model covers, from warps of the face's frame."""
    return np.asarray(composed(CPU, face_warps, INNER_FACE))


@dataclass(frozen=True)
class Subspaces:
    mean: Floats
    """Ī, (N,)."""
    lighting: Floats
    """B_i as orthonormal rows, (9, N)."""
    identity: Floats
    """B_d as orthonormal rows, at right angles to the lighting, (66, N)."""
    identity_spread: Floats
    """The standard deviation of people along each identity direction, (66,)."""

    @classmethod
    def load(cls, path: Path = FACE_MODEL_PATH) -> "Subspaces":
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path = FACE_MODEL_PATH) -> None:
        np.savez_compressed(path, **asdict(self))


class FaceModel:
    def __init__(self, subspaces: Subspaces, backend: Backend = CPU) -> None:
        self.subspaces = subspaces
        self.backend = backend
        images = np.vstack([subspaces.mean, subspaces.lighting, subspaces.identity])
        self.appearance = Appearance.build(
            backend, backend.upload(images.reshape(1, -1, PATCH_SIZE, PATCH_SIZE))
        )

    def fit(self, frames: Sequence[Frame], face_warps: Floats, tolerance: float = 0.002) -> Fit:
        """Align, starting from warps of the face's frame. The result's are of the inner face."""
        start = self.backend.upload(inner_faces(face_warps))
        return fit(self.backend, self.appearance, frames, start, MOST_STEPS, tolerance)

    def missing_rolls(self, frames: Sequence[Frame], landmarks: Floats) -> Floats:
        """How much further each face leans than its landmarks, in degrees; 0 where no face fits.

        A detector's landmarks cling to the upright: YuNet's show less than half of a roll.
        """
        start = warps_from_landmarks(landmarks)
        fitted = self.fit(frames, start, tolerance=0.015)
        before, after = inner_faces(start), self.backend.download(fitted.warps)
        held = (
            (self.backend.download(fitted.explained) > FRONTAL_FIT)
            & (np.abs(np.log(scales(after) / scales(before))) < LONGEST_SLIDE)
            & (np.abs(after - before)[:, 2:].max(axis=1) < LONGEST_SLIDE * scales(before))
        )
        return np.where(held, (rolls(after) - rolls(before) + 180) % 360 - 180, 0)

    def explains(self, frames: Sequence[Frame], face_warps: Floats) -> Floats:
        """How much each square looks like a frontal face, from 0 to 1, without aligning."""
        backend = self.backend
        patches = backend.sample(frames, backend.upload(inner_faces(face_warps)), PATCH_SIZE)
        return backend.download(explained(self.appearance, standardised(backend, patches)))

    def identities(self, fitted: Fit) -> Floats:
        """c_d, (n, 66)."""
        return self.backend.download(fitted.coefficients)[:, len(self.subspaces.lighting) :]

    def pictures(self, frame: Frame, face_warp: Floats) -> FacePictures:
        fitted = self.fit([frame], face_warp[None])
        model = self.subspaces
        coefficients = self.backend.download(fitted.coefficients)[0]
        lighting = coefficients[: len(model.lighting)] @ model.lighting
        identity = self.identities(fitted)[0] @ model.identity
        return FacePictures(
            _picture(self.backend.download(fitted.rectified)[0]),
            _picture(model.mean + lighting + identity),
            _picture(model.mean + lighting),
            _picture(model.mean + identity),
        )


def _picture(standardised: Floats) -> Image:
    return np.clip(140 + 45 * standardised, 0, 255).astype(np.uint8).reshape(PATCH_SIZE, -1)

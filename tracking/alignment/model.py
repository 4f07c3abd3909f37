"""Linear appearance models, with the constants that the solver needs computed once."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from tracking.arrays import Array
from tracking.backend import Backend

RIDGE = 1e-3


@dataclass(frozen=True, slots=True)
class Appearance:
    """Faces as Ī + Bc, over N pixels and K basis images.

    Every array leads with an axis of n models. A single model serves a batch of any size.
    """

    mean: Array
    """Ī, (n, N, 1)."""
    basis: Array
    """B, (n, N, K)."""
    lambda_b: Array
    """B⁺, (n, K, N)."""
    lambda_bm: Array
    """B⁺ B_0, where B_0 = [M_0 … M_K] holds the Jacobians of the mean and of each basis image."""
    lambda_m1: Array
    """B_0ᵀ N_B B_0, with N_B = I − BB⁺."""
    lambda_m2: Array
    """B_0ᵀ N_B."""

    @classmethod
    def build(cls, backend: Backend, images: Array) -> "Appearance":
        """From the mean followed by the basis images, (n, K + 1, size, size)."""
        xp = backend.xp
        count, depth, size, _ = images.shape
        rows = xp.reshape(images, (count, depth, size * size))
        basis = rows[:, 1:, :].mT
        gram = basis.mT @ basis + ridge(backend, depth - 1)
        lambda_b = xp.linalg.inv(gram) @ basis.mT
        motion_basis = xp.reshape(warp_jacobians(backend, images), (count, 4 * depth, -1)).mT
        lambda_bm = lambda_b @ motion_basis
        lambda_m2 = (motion_basis - basis @ lambda_bm).mT
        mean = rows[:, :1, :].mT
        return cls(mean, basis, lambda_b, lambda_bm, lambda_m2 @ motion_basis, lambda_m2)

    @property
    def size(self) -> int:
        return math.isqrt(self.mean.shape[1])


@cache
def ridge(backend: Backend, size: int) -> Array:
    """What keeps a normal matrix invertible when a patch is blank."""
    return backend.upload(RIDGE * np.eye(size))


def warp_jacobians(backend: Backend, images: Array) -> Array:
    """How images (…, size, size) change with a step of each warp parameter: (…, 4, size, size)."""
    u, v, derivative = patch_grid(backend, images.shape[-1])
    along_u, along_v = images @ derivative.mT, derivative @ images
    by_scale, by_turn = u * along_u + v * along_v, u * along_v - v * along_u
    return backend.xp.stack([by_scale, by_turn, along_u, along_v], axis=-3)


@cache
def patch_grid(backend: Backend, size: int) -> tuple[Array, Array, Array]:
    """Each sample's u and v in the unit square, and the matrix that differentiates along v."""
    steps = (np.arange(size) + 0.5) / size - 0.5
    u, v = np.meshgrid(steps, steps)
    derivative = np.gradient(np.eye(size), 1 / size, axis=0)
    return backend.upload(u), backend.upload(v), backend.upload(derivative)


def standardised(backend: Backend, patches: Array) -> Array:
    """Patches (n, size, size) as columns (n, N, 1) with no offset and unit variance."""
    xp, (count, height, width) = backend.xp, patches.shape
    columns, averaging = xp.reshape(patches, (count, -1, 1)), _averaging(backend, height * width)
    centred = columns - averaging @ columns
    # One grey level of variance is added so that a blank patch stays finite, and fits nothing.
    return centred * (averaging @ (centred * centred) + 1.0) ** -0.5


@cache
def _averaging(backend: Backend, pixels: int) -> Array:
    """On one small patch, a product takes a third of the time of `mean`."""
    return backend.upload(np.full((1, pixels), 1 / pixels))

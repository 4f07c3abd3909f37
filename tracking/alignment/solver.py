"""The Gauss-Newton fit of scale, rotation, translation and appearance (equation 3)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tracking.alignment.model import Appearance, ridge, standardised
from tracking.arrays import Array
from tracking.backend import Backend
from tracking.frames import Frame

# Beyond this share of the patch the linearisation says nothing, and a step could flip the warp.
LONGEST_STEP = 0.15


@dataclass(frozen=True, slots=True)
class Fit:
    warps: Array
    """μ, (n, 4)."""
    coefficients: Array
    """c, (n, K)."""
    rectified: Array
    """The standardised patches that the last step saw, (n, N)."""
    explained: Array
    """The share of each patch's variance that the model accounts for, (n,)."""


def fit(
    backend: Backend,
    model: Appearance,
    frames: Sequence[Frame],
    warps: Array,
    max_steps: int,
    tolerance: float,
) -> Fit:
    """Refine one warp for each frame, until no step exceeds `tolerance` of the patch's side."""
    xp = backend.xp
    coefficients = None
    for _ in range(max_steps):
        rectified = standardised(backend, backend.sample(frames, warps, model.size))
        departure = rectified - model.mean
        projection = model.lambda_b @ departure
        sigma = sigma_of(backend, projection if coefficients is None else coefficients)
        hessian = sigma.mT @ model.lambda_m1 @ sigma + ridge(backend, 4)
        # N_B B = 0, so the error's term Bc drops out of Λ_M2 ℰ.
        step, longest = limited(
            backend, -xp.linalg.solve(hessian, sigma.mT @ (model.lambda_m2 @ departure))
        )
        coefficients = projection + model.lambda_bm @ (sigma @ step)
        warps = composed(backend, warps, step)
        if longest < tolerance:
            break
    assert coefficients is not None
    return Fit(warps, coefficients[..., 0], rectified[..., 0], explained(model, rectified))


def explained(model: Appearance, rectified: Array) -> Array:
    """The share of the variance of patches (n, N, 1) that the model can account for, (n,)."""
    departure = rectified - model.mean
    residual = departure - model.basis @ (model.lambda_b @ departure)
    return (1.0 - (residual.mT @ residual + 1.0) / (rectified.mT @ rectified + 1.0))[:, 0, 0]


def sigma_of(backend: Backend, coefficients: Array) -> Array:
    """Σ = [1; c] ⊗ I₄, so that the Jacobian is M = B_0 Σ. From (n, K, 1) to (n, 4 (K + 1), 4)."""
    xp = backend.xp
    weights = xp.concat([xp.ones_like(coefficients[:, :1, :]), coefficients], axis=1)
    return xp.reshape(weights[..., None] * _constants(backend)[0], (weights.shape[0], -1, 4))


def limited(backend: Backend, steps: Array) -> tuple[Array, float]:
    """Steps (n, 4, 1) cut back to `LONGEST_STEP`, and the length that the longest one had."""
    squared = steps.mT @ steps
    longest = math.sqrt(backend.download(squared).max())
    if longest > LONGEST_STEP:
        steps = steps / backend.xp.maximum(backend.xp.sqrt(squared) / LONGEST_STEP, 1.0)
    return steps, longest


def composed(backend: Backend, warps: Array, steps: Array) -> Array:
    """The warps (n, 4) after steps (n, 4, 1) taken in their own frames."""
    turn_and_scale = backend.xp.reshape(warps[:, :2] @ _constants(backend)[1], (-1, 4, 4))
    return warps + (turn_and_scale @ steps)[..., 0]


@cache
def _constants(backend: Backend) -> tuple[Array, Array]:
    """I₄, and the 4 x 4 matrices that a warp's a and b multiply."""
    quarter_turns = np.kron(np.eye(2), [[0, -1], [1, 0]])
    by_a_and_b = np.stack([np.eye(4), quarter_turns]).reshape(2, 16)
    return backend.upload(np.eye(4)), backend.upload(by_a_and_b)

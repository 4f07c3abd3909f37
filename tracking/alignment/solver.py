"""The Gauss-Newton fit of scale, rotation, translation and appearance (equation 3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tracking.alignment.model import RIDGE, Appearance, standardised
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
    ridge = RIDGE * _constants(backend)[0]
    coefficients = None
    for _ in range(max_steps):
        rectified = standardised(backend, backend.sample(frames, warps, model.size))
        departure = rectified - model.mean
        if coefficients is None:
            coefficients = model.lambda_b @ departure
        error = departure - model.basis @ coefficients
        sigma = sigma_of(backend, coefficients)
        hessian = sigma.mT @ model.lambda_m1 @ sigma + ridge
        step = -xp.linalg.solve(hessian, sigma.mT @ (model.lambda_m2 @ error))
        step = step / xp.maximum(xp.sqrt(step.mT @ step) / LONGEST_STEP, 1.0)
        moved_error = model.motion_basis @ (sigma @ step) + error
        coefficients = coefficients + model.lambda_b @ moved_error
        warps = composed(backend, warps, step)
        if float(xp.max(xp.abs(step))) < tolerance:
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

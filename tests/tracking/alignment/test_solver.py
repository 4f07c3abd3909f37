import cv2
import numpy as np
import pytest

from tests.samples import portrait
from tests.tracking.strict import STRICT
from tracking.alignment.face_model import PATCH_SIZE, FaceModel, Subspaces
from tracking.alignment.model import warp_jacobians
from tracking.alignment.solver import composed, fit, sigma_of
from tracking.alignment.template import Templates, follow
from tracking.backend import CPU
from tracking.frames import Frame
from tracking.geometry import rolls, scales

FACE_MODEL = FaceModel(Subspaces.load())
HOPPER = np.array([[190, 0, 262, 227]], np.float32)


def grey_frame(values):
    return Frame(0.0, np.clip(values, 0, 255).round().astype(np.uint8), None)


def random_step(rng, reach):
    return rng.uniform(-reach, reach, (1, 4, 1)).astype(np.float32)


def matrix_of(warp):
    """From the unit square to OpenCV's pixel coordinates."""
    a, b, x, y = warp
    return np.array([[a, -b, x - 0.5], [b, a, y - 0.5], [0, 0, 1]], float)


def moved(image, source, target):
    matrix = (matrix_of(target) @ np.linalg.inv(matrix_of(source)))[:2]
    return cv2.warpAffine(
        image, matrix, (600, 600), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )


def assert_same_warp(found, true, share):
    assert np.abs(found - true).max() < share * scales(true)[0]


@pytest.mark.parametrize("seed", range(12))
def test_face_model_recovers_warp_light_and_identity(seed):
    rng, model = np.random.default_rng(seed), FACE_MODEL.subspaces
    light, identity = rng.normal(0, 4, 9), rng.normal(0, 1, 66) * model.identity_spread
    face = (model.mean + light @ model.lighting + identity @ model.identity).reshape(PATCH_SIZE, -1)
    true = composed(CPU, np.array([[56, 0, 300, 300]], np.float32), random_step(rng, 0.2))
    whole = [PATCH_SIZE, 0, PATCH_SIZE / 2, PATCH_SIZE / 2]
    frame = grey_frame(moved(120 + 25 * face, whole, true[0]))

    start = composed(CPU, true, random_step(rng, 0.04))
    fitted = fit(CPU, FACE_MODEL.appearance, [frame], start, 30, 1e-4)

    assert_same_warp(fitted.warps, true, 0.005)
    assert fitted.explained[0] > 0.98
    assert np.corrcoef(FACE_MODEL.identities(fitted)[0], identity)[0, 1] > 0.93


@pytest.mark.parametrize("seed", range(12))
def test_template_recovers_a_warp_under_changed_light(seed):
    rng, first = np.random.default_rng(seed), Frame.from_bgr(portrait("hopper"))
    true = composed(CPU, HOPPER, random_step(rng, 0.05))
    side_light = np.linspace(-60, 60, 600) * rng.choice([-1, 1])
    second = grey_frame(
        moved(first.luma, HOPPER[0], true[0]) * rng.uniform(0.4, 0.7) + 60 + side_light
    )

    fitted = follow(CPU, Templates.take(CPU, [first], HOPPER), [second], HOPPER, 20, 1e-4)

    assert_same_warp(fitted.warps, true, 0.005)
    assert abs(rolls(fitted.warps) - rolls(true))[0] < 0.3


@pytest.mark.parametrize("seed", range(4))
def test_factored_jacobian_matches_finite_differences(seed):
    """The model is made of smooth waves, which can be evaluated exactly under any warp."""
    rng, size = np.random.default_rng(seed), 64
    waves, coefficients = rng.uniform(-6, 6, (4, 3)), rng.normal(size=3)
    steps = (np.arange(size) + 0.5) / size - 0.5

    def images(warp):
        u, v = np.meshgrid(steps, steps)
        x, y = warp[0] * u - warp[1] * v + warp[2], warp[1] * u + warp[0] * v + warp[3]
        return np.array([np.sin(p * x + q * y + phase) for p, q, phase in waves])

    def face(step):
        warp = composed(CPU, np.array([[1.0, 0, 0, 0]]), step.reshape(1, 4, 1))[0]
        return np.tensordot([1, *coefficients], images(warp), 1)

    motion_basis = warp_jacobians(CPU, CPU.upload(images([1, 0, 0, 0]))).reshape(16, -1).T
    jacobian = motion_basis @ sigma_of(CPU, CPU.upload(coefficients.reshape(1, 3, 1)))
    numeric = np.stack([(face(step) - face(-step)) / 2e-4 for step in 1e-4 * np.eye(4)], axis=-1)

    inside = np.s_[1:-1, 1:-1]
    np.testing.assert_allclose(jacobian.reshape(size, size, 4)[inside], numeric[inside], atol=0.03)


def test_one_step_is_the_joint_least_squares_solution():
    """Equation 3, with its constants, minimises equation 2 over motion and appearance at once."""
    model, frame = FACE_MODEL.appearance, Frame.from_bgr(portrait("hopper"))
    start = np.array([[135, 0, 263, 240]], np.float32)
    fitted = fit(CPU, model, [frame], start, 1, 0)

    basis, departure = model.basis[0], fitted.rectified[0] - model.mean[0, :, 0]
    before = np.linalg.lstsq(basis, departure)[0]
    images = np.vstack([model.mean[0].T, basis.T]).reshape(-1, model.size, model.size)
    motion_basis = warp_jacobians(CPU, images).reshape(4 * len(images), -1).T
    jacobian = motion_basis @ np.kron(np.r_[1, before][:, None], np.eye(4))
    solution = np.linalg.lstsq(np.hstack([jacobian, -basis]), basis @ before - departure)[0]

    expected = composed(CPU, start, solution[None, :4, None])
    np.testing.assert_allclose(fitted.warps, expected, atol=0.02)
    np.testing.assert_allclose(fitted.coefficients[0], before + solution[4:], atol=0.03)


def test_a_batch_gives_each_face_its_own_answer_on_any_device():
    frames = [Frame.from_bgr(portrait(name)) for name in ("hopper", "collins")]
    true = np.array([HOPPER[0], [95, 0, 226, 121]], np.float32)
    model = Templates.take(STRICT, frames, STRICT.upload(true))
    fitted = follow(STRICT, model, frames, STRICT.upload(true + 3), 20, 1e-4)
    np.testing.assert_allclose(STRICT.download(fitted.warps), true, atol=0.1)


def test_a_blank_patch_fits_nothing_and_stays_finite():
    model = Templates.take(CPU, [Frame.from_bgr(portrait("hopper"))], HOPPER)
    fitted = follow(CPU, model, [grey_frame(np.full((600, 600), 90))], HOPPER, 5, 1e-3)
    assert np.isfinite(fitted.warps).all()
    assert fitted.explained[0] < 0.1

import numpy as np
import pytest

from tracking.backend import CPU
from tracking.frames import Frame
from tracking.geometry import FACE_TEMPLATE, crop_face, overlaps, rolls, warps_from_landmarks


@pytest.mark.parametrize("seed", range(5))
def test_a_warp_is_recovered_from_the_landmarks_that_it_made(seed):
    a, b, x, y = warp = np.random.default_rng(seed).uniform(-200, 200, 4)
    landmarks = FACE_TEMPLATE @ [[a, b], [-b, a]] + (x, y)
    np.testing.assert_allclose(warps_from_landmarks(landmarks), warp, atol=1e-3)


def test_roll_is_positive_when_the_eye_on_the_right_is_lower():
    landmarks = 100 * FACE_TEMPLATE
    landmarks[1, 1] += 10
    assert rolls(warps_from_landmarks(landmarks)) > 3


@pytest.mark.parametrize("side", [10, 30, 70, 150])
def test_samples_land_on_the_same_place_at_every_reduction(side):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (256, 1))
    warp = np.array([0.8 * side, 0.6 * side, 120, 130], np.float32)
    u, v = np.meshgrid(*2 * [(np.arange(16) + 0.5) / 16 - 0.5])
    expected = warp[0] * u - warp[1] * v + warp[2] - 0.5

    np.testing.assert_allclose(crop_face(ramp, warp, 16), expected, atol=1.1)
    np.testing.assert_allclose(
        CPU.sample([Frame(0, ramp, None)], warp[None], 16)[0], expected, atol=1.1
    )


@pytest.mark.parametrize("centre", [(-900, -900), (900, 20), (20, 900)])
def test_a_crop_outside_the_picture_repeats_its_edge(centre):
    crop = crop_face(np.full((40, 50, 3), 7, np.uint8), np.array([600, 0, *centre], np.float32))
    assert crop.shape == (112, 112, 3) and (crop == 7).all()


def test_overlap_is_intersection_over_union():
    boxes = np.array([[0, 0, 2, 2], [1, 0, 2, 2], [5, 5, 1, 1]], float)
    np.testing.assert_allclose(overlaps(boxes[:1], boxes), [[1, 1 / 3, 0]])

import cv2
import numpy as np
import pytest

from tracking.pose.gabor import (
    ENVELOPE,
    ORIENTATIONS,
    WAVES_PER_FACE,
    GaborTransform,
    kernel_factors,
    mirror_order,
)

SIZE, GRID = 63, 7
transform = GaborTransform(SIZE, GRID)
KERNELS = [(frequency, angle) for frequency in WAVES_PER_FACE for angle in ORIENTATIONS]


def noise(seed):
    return np.random.default_rng(seed).uniform(0, 255, (1, SIZE, SIZE)).astype(np.float32)


def grating(frequency, angle, phase=0.0):
    down, across = np.indices((SIZE, SIZE)) / SIZE
    along = across * np.cos(np.radians(angle)) + down * np.sin(np.radians(angle))
    return np.cos(2 * np.pi * frequency * along + phase).astype(np.float32)[None]


def whole_kernels():
    """(kernels, grid, grid, size, size)"""
    return np.einsum("kiy,kjx->kijyx", *kernel_factors(SIZE, GRID, WAVES_PER_FACE))


@pytest.mark.parametrize("seed", range(3))
def test_the_two_products_equal_filtering_with_whole_kernels(seed):
    expected = np.abs((whole_kernels() * noise(seed)).sum((3, 4)))
    assert transform(noise(seed))[0] == pytest.approx(expected, abs=1e-3)


def test_the_kernels_are_opencvs_but_for_their_mean():
    for (frequency, angle), ours in zip(KERNELS, whole_kernels()[:, 3, 3], strict=True):
        wavelength = SIZE / frequency
        shape = (SIZE, SIZE), ENVELOPE * wavelength, np.radians(angle), wavelength, 1
        real, imaginary = (cv2.getGaborKernel(*shape, psi) for psi in (0, np.pi / 2))
        theirs = real + 1j * imaginary
        assert abs(np.vdot(ours, theirs)) > 0.97 * np.linalg.norm(ours) * np.linalg.norm(theirs)


def test_no_kernel_responds_to_an_even_grey_even_at_the_border():
    assert transform(np.full((1, SIZE, SIZE), 200, np.float32)).max() < 1e-3


@pytest.mark.parametrize("kernel", range(len(KERNELS)))
def test_a_grating_excites_its_own_kernel_whatever_its_phase(kernel):
    centres = [transform(grating(*KERNELS[kernel], phase))[0, :, 3, 3] for phase in range(6)]
    assert {int(responses.argmax()) for responses in centres} == {kernel}
    assert [responses[kernel] for responses in centres] == pytest.approx([0.5] * 6, abs=0.02)


def test_a_mirror_only_reorders_the_magnitudes():
    picture = noise(0)
    reordered = transform(picture).ravel()[mirror_order(len(WAVES_PER_FACE), GRID)]
    assert transform(picture[..., ::-1]).ravel() == pytest.approx(reordered, abs=1e-3)

"""The Gabor wavelet transform, as two matrix products."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracking.arrays import Array
from tracking.backend import CPU, Backend

ORIENTATIONS = (0, 45, 90, 135)
"""The direction in which each wave travels, in degrees clockwise from the x axis."""

WAVES_PER_FACE = (4.0, 8.0, 16.0)
"""The three frequencies, an octave apart, in cycles across the picture."""

ENVELOPE = 0.45
"""The Gaussian's standard deviation, in wavelengths."""


class GaborTransform:
    """Magnitudes of the responses to zero-mean Gabor kernels, on a grid over a square picture.

    A kernel with a round envelope is a wave along y times a wave along x. So one product filters
    all columns, a second filters all rows, and only the grid's points are ever computed.
    """

    def __init__(
        self,
        size: int,
        grid: int,
        frequencies: Sequence[float] = WAVES_PER_FACE,
        backend: Backend = CPU,
    ) -> None:
        self._xp = backend.xp
        self._size, self._grid = size, grid
        self._kernels = len(frequencies) * len(ORIENTATIONS)
        down, across = kernel_factors(size, grid, frequencies)
        # Complex products are spelt out in real blocks: the picture has no imaginary part to waste.
        self._down = backend.upload(np.stack([down.real, down.imag], 2).reshape(-1, size))
        turned = across.transpose(0, 2, 1)
        self._across = backend.upload(
            np.block([[turned.real, turned.imag], [-turned.imag, turned.real]])
        )

    def __call__(self, pictures: Array) -> Array:
        """(n, size, size) to (n, frequencies x orientations, grid, grid)."""
        xp, grid = self._xp, self._grid
        shape = (pictures.shape[0], self._kernels, grid, 2 * self._size)
        parts = xp.reshape(self._down @ pictures, shape) @ self._across
        parts = parts * parts
        return xp.sqrt(parts[..., :grid] + parts[..., grid:])


def kernel_factors(
    size: int, grid: int, frequencies: Sequence[float]
) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    """Each kernel's factor along y and along x, at each grid point: (kernels, grid, size) twice."""
    offsets = (np.arange(size) + 0.5) / size - (np.arange(grid)[:, None] + 0.5) / grid

    def factor(frequency: float, share: float) -> NDArray[np.complex128]:
        envelope = np.exp(-0.5 * (offsets * frequency / ENVELOPE) ** 2)
        envelope /= envelope.sum(1, keepdims=True)
        wave = np.exp(2j * np.pi * frequency * share * offsets)
        if abs(share) > 1e-6:
            # One zero-mean factor makes the kernel zero-mean, also where the border cuts it off.
            wave -= (envelope * wave).sum(1, keepdims=True)
        return np.asarray(envelope * wave, np.complex128)

    waves = [(frequency, angle) for frequency in frequencies for angle in np.radians(ORIENTATIONS)]
    return (
        np.array([factor(frequency, np.sin(angle)) for frequency, angle in waves]),
        np.array([factor(frequency, np.cos(angle)) for frequency, angle in waves]),
    )


def mirror_order(frequencies: int, grid: int) -> NDArray[np.intp]:
    """Where each magnitude of the flattened transform moves when the picture is mirrored."""
    places = np.arange(frequencies * len(ORIENTATIONS) * grid * grid)
    swapped = [ORIENTATIONS.index(-angle % 180) for angle in ORIENTATIONS]
    return places.reshape(frequencies, -1, grid, grid)[:, swapped, :, ::-1].ravel()

"""Moving edges, as the zero-crossings of S = G''(t) * I, and their normal flow."""

from dataclasses import dataclass

import numpy as np

from tracking.arrays import Array, Floats, Image
from tracking.backend import Backend

HISTORY = 5
SIGMA = 0.8
# How far S must reach on both sides of a crossing: in grey levels, and in lower quartiles of |S|.
MIN_SWING = 2.0
NOISE_SWINGS = 6.0
# Flicker, shake and uneven exposure modulate an edge that stays in place by less than this share.
STILL_EDGE_SHARE = 0.12
MOST_EDGES = 800
MARGIN = 2


def _kernels() -> Floats:
    """The Gaussian's second and third derivatives over the history, oldest first."""
    steps = np.arange(HISTORY) - HISTORY // 2
    t = steps / SIGMA
    gaussian = np.exp(-(t**2) / 2)
    second, third = (t**2 - 1) * gaussian, (t**3 - 3 * t) * gaussian
    # Five samples only approximate a derivative. Make both exact on polynomials.
    second -= second.mean()
    third -= steps * (third @ steps) / (steps @ steps)
    return np.array([second * 2 / (second @ steps**2), third * 6 / (third @ steps**3)])


KERNELS = _kernels() / -_kernels()[0, HISTORY // 2]


@dataclass(frozen=True, slots=True)
class Edges:
    """Points (n, 2) in the reduced picture as it was `age` seconds ago, and their normal flow.

    Flow is in pixels a second. Past about a pixel a sample it keeps only its direction.
    """

    points: Floats
    flow: Floats
    age: float = 0.0

    def __len__(self) -> int:
        return len(self.points)


NO_EDGES = Edges(np.zeros((0, 2), np.float32), np.zeros((0, 2), np.float32))


class TemporalFilter:
    """Pictures are kept flat, so that a neighbour is an offset and every slice is contiguous."""

    def __init__(self, backend: Backend, first: Array, time: float) -> None:
        self._backend, xp = backend, backend.xp
        self._height, self._width = first.shape
        self._ring = xp.stack([xp.reshape(first, (-1,))] * HISTORY)
        self._newest = HISTORY - 1
        self._times = [time] * HISTORY
        self._gains = np.ones(HISTORY)

    def feed(self, reduced: Array, time: float, gain: float) -> None:
        """`gain` is how much brighter the whole picture is than the one before."""
        self._newest = (self._newest + 1) % HISTORY
        self._ring[self._newest, :] = self._backend.xp.reshape(reduced, (-1,))
        self._times = [*self._times[1:], time]
        self._gains *= gain
        self._gains[self._newest] = 1

    def edges(self) -> Edges:
        """Where edges moved in the middle picture of the history."""
        xp, width = self._backend.xp, self._width
        if min(self._height, width) <= 2 * MARGIN + 1:
            return NO_EDGES
        response = self._weights(0) @ self._ring
        strength = xp.abs(response)
        sample = xp.sort(strength[::61], stable=False)
        swing = max(MIN_SWING, NOISE_SWINGS * float(sample[sample.shape[0] // 4]))
        if float(xp.max(strength)) < 2 * swing:
            return NO_EDGES
        smooth = _smoothed(response, width)
        above, below = smooth > swing, smooth < -swing
        # Light moves S one way only. An edge that passes pushes it both ways.
        crossing = _opposed(above, below, 1)[width - 1 : 1 - width] | _opposed(above, below, width)
        (found,) = xp.nonzero(crossing)
        if not found.shape[0]:
            return NO_EDGES
        return self._described(smooth, found[:: found.shape[0] // MOST_EDGES + 1] + width)

    def image(self) -> Image:
        """S, with zero as middle grey."""
        response = self._backend.download(self._weights(0) @ self._ring)
        return np.clip(128 + 4 * response, 0, 255).astype(np.uint8).reshape(self._height, -1)

    def _weights(self, derivative: int) -> Array:
        """A kernel in the ring's order, which also brings each picture to the newest's exposure."""
        ages = (np.arange(HISTORY) - self._newest - 1) % HISTORY
        return self._backend.upload(KERNELS[derivative, ages] * self._gains)

    def _described(self, smooth: Array, found: Array) -> Edges:
        """`found` indexes `smooth`, which starts one row and one column into the picture."""
        xp, width = self._backend.xp, self._width
        pixels = found + width + 1

        def slopes(picture: Array, at: Array) -> tuple[Array, Array, Array]:
            across = xp.take(picture, at + 1) - xp.take(picture, at - 1)
            down = xp.take(picture, at + width) - xp.take(picture, at - width)
            return across, down, across * across + down * down

        across, down, steepness = slopes(smooth, found)
        rate = xp.take(_smoothed(self._weights(1) @ self._ring, width), found)
        step = (self._times[-1] - self._times[0]) / (HISTORY - 1)
        along_slope = rate * (-2 / step) / steepness
        oldest, newest = (self._ring[(self._newest + k) % HISTORY, :] for k in (1, 0))
        still_edge = xp.minimum(slopes(oldest, pixels)[2], slopes(newest, pixels)[2])
        x, y = (xp.astype(index, xp.float32) + 0.5 for index in (pixels % width, pixels // width))
        moves = (steepness > STILL_EDGE_SHARE**2 * still_edge) & (x > MARGIN) & (x < width - MARGIN)
        table = xp.stack([x, y, across * along_slope, down * along_slope], axis=1)[moves]
        rows = self._backend.download(table)
        return Edges(rows[:, :2], rows[:, 2:], self._times[-1] - self._times[HISTORY // 2])


def _smoothed(flat: Array, width: int) -> Array:
    """A 3 x 3 binomial blur, without the first and last `width + 1` values."""
    for offset in (1, 1, width, width):
        flat = flat[offset:] + flat[:-offset]
    return flat * (1 / 16)


def _opposed(above: Array, below: Array, offset: int) -> Array:
    reach = 2 * offset
    return (above[reach:] & below[:-reach]) | (below[reach:] & above[:-reach])

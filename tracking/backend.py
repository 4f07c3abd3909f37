"""Where the numerics run. The mathematics is written once, over `Backend.xp`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tracking.arrays import Array, Floats
from tracking.frames import Frame
from tracking.geometry import warp_patch

DEVICES = ("auto", "cpu", "cuda")
CLOSEST_STEP = 0.75
"""Patches are sampled from the pyramid level where samples lie 1 to 2 times this many pixels apart."""


class DeviceError(RuntimeError):
    """The device that was asked for cannot be used."""


class Backend:
    """An array API namespace, a device, and the primitives that the standard lacks."""

    name = "cpu"
    providers: tuple[str, ...] = ("CPUExecutionProvider",)

    def __init__(self, xp: Any = np, device: Any = None) -> None:
        self.xp = xp
        self.device = device

    def upload(self, values: Any) -> Array:
        """Host numbers as float32 on the device."""
        return self.xp.asarray(values, dtype=self.xp.float32, device=self.device)

    def download(self, array: Array) -> Floats:
        return np.asarray(array)

    def reduced(self, frame: Frame, halvings: int) -> Array:
        """A level of the frame's pyramid, as float32 on the device."""
        return self.upload(frame.level(halvings))

    def sample(self, frames: Sequence[Frame], warps: Array, size: int) -> Array:
        """The luma in each warp's square, from the frame of the same index: (n, size, size)."""
        patches = np.empty((len(frames), size, size), np.float32)
        for patch, frame, warp in zip(patches, frames, self.download(warps), strict=True):
            step = math.hypot(warp[0], warp[1]) / size
            halvings = max(int(step / CLOSEST_STEP).bit_length() - 1, 0)
            patch[:] = warp_patch(frame.level(halvings), warp, size, 1 << halvings)
        return self.upload(patches)


CPU = Backend()

"""Where the numerics run. The mathematics is written once, over `Backend.xp`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tracking.arrays import Array, Floats
from tracking.frames import Frame

DEVICES = ("auto", "cpu", "cuda")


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
        places = self.download(warps)
        patches = [frame.patch(places[index], size) for index, frame in enumerate(frames)]
        return self.upload(np.array(patches, np.float32).reshape(-1, size, size))


CPU = Backend()

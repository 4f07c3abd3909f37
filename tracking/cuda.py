"""The backend on CuPy. A frame is uploaded once, and all later stages read it on the GPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tracking.arrays import Array, Floats
from tracking.backend import Backend, DeviceError
from tracking.frames import CLOSEST_STEP, Frame

KERNEL_SOURCE = Path(__file__).with_name("sample_patches.cu")
THREADS_A_FACE = 256


class CudaBackend(Backend):
    name = "cuda"
    providers = ("CUDAExecutionProvider", "CPUExecutionProvider")

    def __init__(self, cupy: Any) -> None:
        super().__init__(cupy)
        self._sample_patches = cupy.RawKernel(KERNEL_SOURCE.read_text(), "sample_patches")

    @classmethod
    def open(cls) -> "CudaBackend":
        """Runs the kernel, cuBLAS and cuSOLVER once, so that a broken set-up shows at start."""
        try:
            import cupy

            backend = cls(cupy)
            blank = Frame.from_bgr(np.ones((4, 4, 3), np.uint8))
            patch = backend.sample([blank], backend.upload([[4, 0, 2, 2]]), 2)
            backend.download(cupy.linalg.inv(patch @ patch + backend.upload(np.eye(2))))
        except Exception as error:  # CuPy's errors share no base class
            raise DeviceError(f"The device cuda has no usable GPU: {error}") from error
        return backend

    def upload(self, values: Any) -> Array:
        return self.xp.asarray(np.asarray(values, np.float32))

    def download(self, array: Array) -> Floats:
        return np.asarray(array.get())

    def reduced(self, frame: Frame, halvings: int) -> Array:
        down, across = min(1 << halvings, frame.height), min(1 << halvings, frame.width)
        height, width = frame.height // down, frame.width // across
        whole = self._luma(frame)[: height * down, : width * across]
        return whole.reshape(height, down, width, across).mean(axis=(1, 3), dtype=np.float32)

    def sample(self, frames: Sequence[Frame], warps: Array, size: int) -> Array:
        cupy = self.xp
        planes = [(self._luma(frame).data.ptr, frame.width, frame.height) for frame in frames]
        patches = cupy.empty((len(frames), size, size), np.float32)
        if planes:
            arguments = (
                cupy.asarray(np.array(planes, np.uint64)),
                cupy.ascontiguousarray(warps, np.float32),
                np.int32(size),
                np.float32(CLOSEST_STEP),
                patches,
            )
            self._sample_patches((len(frames),), (THREADS_A_FACE,), arguments)
        return patches

    def _luma(self, frame: Frame) -> Array:
        if frame.uploaded is None:
            frame.uploaded = self.xp.asarray(np.ascontiguousarray(frame.luma))
        return frame.uploaded

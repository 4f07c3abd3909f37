"""Choosing between the CPU and a GPU."""

from functools import cache
from importlib.util import find_spec

from tracking.backend import CPU, DEVICES, Backend, DeviceError


@cache
def open_backend(device: str) -> Backend:
    if device not in DEVICES:
        raise DeviceError(f"The device must be one of {', '.join(DEVICES)}, not {device!r}.")
    if device == "cpu":
        return CPU
    try:
        return _open_cuda()
    except DeviceError:
        if device == "cuda":
            raise
        return CPU


def _open_cuda() -> Backend:
    if find_spec("cupy") is None:
        raise DeviceError("The device cuda needs CuPy: install facetrack with its cuda extra.")
    from tracking.cuda import CudaBackend

    return CudaBackend.open()

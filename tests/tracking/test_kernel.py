"""What can be checked of the CUDA kernel without a GPU."""

import ctypes
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.samples import portrait
from tracking.backend import CPU, DeviceError
from tracking.cuda import KERNEL_SOURCE
from tracking.devices import open_backend
from tracking.engines import load_engine
from tracking.frames import CLOSEST_STEP, Frame

AS_PLAIN_CPP = """
#include <algorithm>
#include <cmath>
using std::max; using std::min;
#define __device__
#define __global__
struct Index { int x; };
extern "C" { Index blockIdx, threadIdx, blockDim{1}; }
"""


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA compiler")
def test_the_kernel_compiles(tmp_path):
    cubin = tmp_path / "kernel.cubin"
    subprocess.run(["nvcc", "-cubin", "-arch=sm_80", "-o", cubin, KERNEL_SOURCE], check=True)
    assert b"sample_patches" in cubin.read_bytes()


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
def test_the_kernel_run_as_plain_cpp_samples_what_the_cpu_does(tmp_path):
    source, binary = AS_PLAIN_CPP + KERNEL_SOURCE.read_text(), tmp_path / "kernel.so"
    command = ["g++", "-shared", "-fPIC", "-xc++", "-o", binary, "-"]
    subprocess.run(command, input=source, text=True, check=True)
    kernel = ctypes.CDLL(str(binary))
    frames = [Frame.from_bgr(portrait(name)) for name in 10 * ["collins", "hopper"]]
    planes = np.array([(f.luma.ctypes.data, f.width, f.height) for f in frames], np.uint64)
    warps = np.random.default_rng(0).uniform((10, -90, -20, -20), (300, 90, 530, 530), (20, 4))
    warps, patches = warps.astype(np.float32), np.zeros((20, 24, 24), np.float32)

    for face in range(20):
        ctypes.c_int.in_dll(kernel, "blockIdx").value = face
        kernel.sample_patches(
            planes.ctypes, warps.ctypes, 24, ctypes.c_float(CLOSEST_STEP), patches.ctypes
        )

    # The CPU rounds to whole grey levels at each halving.
    np.testing.assert_allclose(patches, CPU.sample(frames, warps, 24), atol=2)


@pytest.mark.skipif(open_backend("auto").name == "cuda", reason="a GPU is present")
def test_asking_for_cuda_without_a_gpu_is_a_clear_error():
    with pytest.raises(DeviceError, match="cuda"):
        load_engine("builtin", Path(), "cuda")

"""Each backend against the CPU. The CUDA cases run wherever there is a GPU."""

import numpy as np
import pytest

from benchmarks import gpu
from tests.samples import portrait
from tests.tracking.strict import STRICT
from tracking.backend import CPU
from tracking.devices import open_backend
from tracking.frames import Frame

BEST = open_backend("auto")
needs_gpu = pytest.mark.skipif(BEST.name != "cuda", reason="needs a GPU and CuPy")
on_each_device = pytest.mark.parametrize("backend", [STRICT, pytest.param(BEST, marks=needs_gpu)])


@on_each_device
def test_warps_and_poses_agree_with_the_cpu(backend):
    outcome = gpu.run_stages(backend)
    pixels, degrees = gpu.disagreement(gpu.run_stages(CPU), outcome)
    assert pixels <= gpu.MOST_PIXELS and degrees <= gpu.MOST_DEGREES
    assert outcome.warps[0, 2] == pytest.approx(gpu.CELL / 2 + 2.5, abs=0.2)


@on_each_device
def test_the_reduced_frame_agrees_with_the_cpu(backend):
    frame = Frame.from_bgr(portrait("hopper")[:501, :403])
    np.testing.assert_allclose(
        backend.download(backend.reduced(frame, 2)), frame.level(2), atol=1.1
    )

"""OpenCV's SFace (Zhong and others, 2021), the `neural` engine's embedder."""

from pathlib import Path

import numpy as np
import onnx

from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.identity.embedder import unit
from tracking.networks import open_network


class SFace:
    def __init__(self, path: Path, backend: Backend = CPU) -> None:
        model = onnx.load(path)
        # The published graph lists its weights as inputs, which ONNX Runtime would demand.
        del model.graph.input[1:]
        self._network = open_network(model.SerializeToString(), backend)

    def embed(self, crops: Image) -> Floats:
        rgb_planes = np.ascontiguousarray(crops[..., ::-1].transpose(0, 3, 1, 2), np.float32)
        vectors = [self._network.run(None, {"data": face[None]})[0][0] for face in rgb_planes]
        return unit(np.array(vectors))

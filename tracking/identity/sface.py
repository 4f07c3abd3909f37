"""OpenCV's SFace (Zhong and others, 2021), the `neural` engine's embedder."""

from pathlib import Path
from typing import Any

import numpy as np

from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.graphs import node_of, read_model, tensor_of, values_of
from tracking.identity.embedder import unit
from tracking.networks import open_network


class SFace:
    def __init__(self, path: Path, backend: Backend = CPU) -> None:
        model = read_model(path)
        # The published graph lists its weights as inputs, which ONNX Runtime would demand.
        del model.graph.input[1:]
        _unfold_prelus(model.graph)
        self._network = open_network(model.SerializeToString(), backend)

    def embed(self, crops: Image) -> Floats:
        rgb_planes = np.ascontiguousarray(crops[..., ::-1].transpose(0, 3, 1, 2), np.float32)
        vectors = [self._network.run(None, {"data": face[None]})[0][0] for face in rgb_planes]
        return unit(np.array(vectors))


def _unfold_prelus(graph: Any) -> None:
    """Write each PReLU(x) as x + (1 − a) ReLU(−x), with 1 x 1 depthwise convolutions.

    ONNX Runtime's PReLU branches on every value and leaves the convolutions' blocked memory
    layout, which took two thirds of the network's time. The result is the same.
    """
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type != "PRelu":
            nodes.append(node)
            continue
        (x, slope_name), (y,) = node.input, node.output
        slope = values_of(weights[slope_name]).reshape(-1, 1, 1, 1)
        for name, factor in (("flip", -np.ones_like(slope)), ("gain", 1 - slope)):
            graph.initializer.append(tensor_of(f"{y}_{name}", factor))
        nodes += [
            node_of("Conv", [x, f"{y}_flip"], f"{y}_flipped", group=len(slope)),
            node_of("Relu", [f"{y}_flipped"], f"{y}_negative"),
            node_of("Conv", [f"{y}_negative", f"{y}_gain"], f"{y}_lift", group=len(slope)),
            node_of("Add", [f"{y}_lift", x], y),
        ]
    del graph.node[:]
    graph.node.extend(nodes)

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
    """Write each PReLU(x) as a x + (1 − a) ReLU(x), with 1 x 1 depthwise convolutions.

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
        nodes.append(node_of("Relu", [x], f"{y}_positive"))
        for part, source, factor in (("leak", x, slope), ("rest", f"{y}_positive", 1 - slope)):
            graph.initializer.append(tensor_of(f"{y}_{part}_factor", factor))
            inputs = [source, f"{y}_{part}_factor"]
            nodes.append(node_of("Conv", inputs, f"{y}_{part}", group=len(slope)))
        nodes.append(node_of("Add", [f"{y}_leak", f"{y}_rest"], y))
    del graph.node[:]
    graph.node.extend(nodes)

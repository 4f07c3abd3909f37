"""SFace as a teacher: its embeddings, and hints from its inner layers."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor
from torch.nn import functional

from tracking.arrays import Image
from tracking.backend import CPU
from tracking.networks import open_network

EARLY_LAYER, LATE_LAYER = "conv_8_relu", "conv_12_relu"
EARLY_CHANNELS, LATE_CHANNELS = 32, 96


class Lesson(NamedTuple):
    """What the teacher makes of n faces, and what the student answers."""

    vectors: Tensor
    """(n, 128)"""
    early: Tensor
    """(n, 14, 14, 32): the principal components of a middle layer."""
    late: Tensor
    """(n, 7, 7, 96): those of a later one."""
    parts: Tensor
    """(n, 49, 128): each cell's share of the vector."""


class Teacher:
    """SFace's graph replayed in bfloat16, which is fast and shows its layers."""

    def __init__(self, path: Path, sample: Image) -> None:
        """`sample` holds the crops whose layers set the hints' principal components."""
        model = onnx.load(path)
        nodes = list(model.graph.node)
        values = _constants(model)
        convolutions = [node for node in nodes if node.op_type == "Conv"]
        norms = [_affine(node, values) for node in nodes if node.op_type == "BatchNormalization"]
        activations = [node for node in nodes if node.op_type == "PRelu"]
        self._layers = []
        for node, (gain, bias), activation in zip(convolutions, norms, activations, strict=False):
            options = {item.name: item for item in node.attribute}
            kernel = (values[node.input[1]] * gain[:, None, None, None]).bfloat16()
            self._layers.append(
                (
                    activation.output[0],
                    kernel.contiguous(memory_format=torch.channels_last),
                    bias.bfloat16(),
                    (options["strides"].ints[0], options["pads"].ints[0], 1, options["group"].i),
                    values[activation.input[1]].flatten().bfloat16(),
                )
            )
        dense = next(node for node in nodes if node.op_type == "Gemm")
        (gain_in, bias_in), (gain_out, bias_out) = norms[-2:]
        weights = values[dense.input[1]].view(128, -1, 49) * gain_out[:, None, None]
        self._bias = (weights * bias_in[:, None]).sum((1, 2))
        self._bias += gain_out * values[dense.input[2]] + bias_out
        self._dense = (weights * gain_in[:, None]).permute(2, 1, 0).contiguous().bfloat16()
        batches = [self._run(sample[start : start + 4]) for start in range(0, len(sample), 4)]
        parts, early, late = map(torch.cat, zip(*batches, strict=True))
        self._early = _Components(early, EARLY_CHANNELS)
        self._late = _Components(late, LATE_CHANNELS)
        self._parts = parts.float().mean(0), (parts.float() - parts.float().mean(0)).std()

    def teach(self, crops: Image) -> Lesson:
        parts, early, late = self._run(crops)
        vectors = functional.normalize(parts.float().sum(1) + self._bias)
        return Lesson(
            vectors, self._early(early), self._late(late), (parts - self._parts[0]) / self._parts[1]
        )

    def _run(self, crops: Image) -> tuple[Tensor, Tensor, Tensor]:
        rgb = torch.from_numpy(np.ascontiguousarray(crops[..., ::-1])).permute(0, 3, 1, 2)
        maps = {}
        x = (rgb.bfloat16() - 127.5) / 128
        for name, kernel, bias, options, slopes in self._layers:
            x = functional.prelu(functional.conv2d(x, kernel, bias, *options), slopes)
            if name in (EARLY_LAYER, LATE_LAYER):
                maps[name] = x
        late = functional.avg_pool2d(maps[LATE_LAYER], 3, 2, 1)
        parts = torch.bmm(x.flatten(2).permute(2, 0, 1), self._dense).transpose(0, 1)
        return parts, maps[EARLY_LAYER].permute(0, 2, 3, 1), late.permute(0, 2, 3, 1)


class _Components:
    """Projects maps (n, h, w, c) onto what varies most between faces, with unit mean variance."""

    def __init__(self, maps: Tensor, count: int) -> None:
        self._mean = maps.float().mean(0)
        rows = (maps - self._mean).flatten(0, 2)
        variances, directions = torch.linalg.eigh(rows.T @ rows / len(rows))
        # Half whitened: the leading components are mostly pose and light.
        spreads = variances[-count:].sqrt()
        self._projection = directions[:, -count:] / (spreads * spreads.mean()).sqrt()

    def __call__(self, maps: Tensor) -> Tensor:
        return (maps - self._mean) @ self._projection


def _constants(model: onnx.ModelProto) -> dict[str, Tensor]:
    """Every weight by name, with ONNX Runtime unpacking the quantised ones."""
    values = {item.name: numpy_helper.to_array(item) for item in model.graph.initializer}
    unpacked = [
        node.output[0]
        for node in model.graph.node
        if node.op_type in ("DequantizeLinear", "Reshape")
    ]
    del model.graph.input[1:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in unpacked)
    blank = {"data": np.zeros((1, 3, 112, 112), np.float32)}
    arrays = open_network(model.SerializeToString(), CPU).run(unpacked, blank)
    values.update(zip(unpacked, arrays, strict=True))
    return {name: torch.tensor(value) for name, value in values.items()}


def _affine(norm: onnx.NodeProto, values: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """A batch normalisation as a gain and a bias for each channel."""
    scale, shift, mean, variance = (values[name] for name in norm.input[1:])
    epsilon = next(item.f for item in norm.attribute if item.name == "epsilon")
    gain = scale / (variance + epsilon).sqrt()
    return gain, shift - gain * mean

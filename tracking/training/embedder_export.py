"""The trained student as an 8-bit ONNX network, which runs three times as fast."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from tracking.arrays import Floats
from tracking.training.embedder_student import DIMENSIONS, LATE_WIDTH, Student


class Examples(quantization.CalibrationDataReader):
    """The inputs whose activations set each layer's range."""

    def __init__(self, faces: Floats) -> None:
        self._batches = iter(np.array_split(faces, len(faces) // 64 + 1))

    def get_next(self) -> dict[str, Floats] | None:
        batch = next(self._batches, None)
        return None if batch is None else {"faces": batch}


def export(student: Student, faces: Floats, path: Path) -> None:
    """`faces` are typical inputs of the network."""
    dense = nn.Linear(49 * LATE_WIDTH, DIMENSIONS, bias=False)
    dense.weight.data = student.dense.data.transpose(0, 1).flatten(0, 1).T.contiguous()
    network = nn.Sequential(student.early, student.late, student.last, nn.Flatten(), dense)
    program = torch.onnx.export(
        network.eval().to(memory_format=torch.contiguous_format),
        (torch.from_numpy(faces[:2]),),
        input_names=["faces"],
        dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
        opset_version=18,
        verbose=False,
    )
    model = program.model_proto
    # The exporter notes the source file of every node.
    for node in model.graph.node:
        del node.metadata_props[:]
    with tempfile.TemporaryDirectory() as folder:
        exported, folded = Path(folder, "exported.onnx"), Path(folder, "folded.onnx")
        onnx.save(model, exported)
        quantization.quant_pre_process(exported, folded, skip_symbolic_shape=True)
        quantization.quantize_static(
            folded,
            path,
            Examples(faces),
            quant_format=quantization.QuantFormat.QOperator,
            per_channel=True,
            # Seven-bit weights: processors without VNNI would saturate on eight.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
        )

"""Editing a published ONNX graph before it is run."""

import importlib.util
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tracking.arrays import Floats


@cache
def _messages() -> Any:
    """ONNX's protobuf classes alone. Importing the whole package would take half a second."""
    package = importlib.util.find_spec("onnx")
    assert package and package.origin
    path = Path(package.origin).with_name("onnx_ml_pb2.py")
    spec = importlib.util.spec_from_file_location("onnx_ml_pb2", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def read_model(path: Path) -> Any:
    return _messages().ModelProto.FromString(path.read_bytes())


def values_of(tensor: Any) -> Floats:
    values = np.frombuffer(tensor.raw_data, "<f4") if tensor.raw_data else tensor.float_data
    return np.array(values, np.float32).reshape(tensor.dims)


def tensor_of(name: str, values: Floats) -> Any:
    tensor = _messages().TensorProto
    raw = values.astype("<f4").tobytes()
    return tensor(name=name, dims=values.shape, data_type=tensor.FLOAT, raw_data=raw)


def node_of(operator: str, inputs: list[str], *outputs: str, **options: int | list[int]) -> Any:
    node, kinds = _messages().NodeProto(), _messages().AttributeProto
    node.op_type = operator
    node.input.extend(inputs)
    node.output.extend(outputs)
    for name, value in options.items():
        if isinstance(value, int):
            node.attribute.add(name=name, i=value, type=kinds.INT)
        else:
            node.attribute.add(name=name, ints=value, type=kinds.INTS)
    return node

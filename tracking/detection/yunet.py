"""OpenCV's YuNet (Wu, Peng and Yu, 2023), the `neural` engine's detector."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.backend import CPU, Backend
from tracking.detection.detector import NO_FACES, Detections
from tracking.graphs import node_of, read_model, tensor_of, values_of
from tracking.networks import open_network

STRIDES = (8, 16, 32)
# YuNet learnt from colour photos. It scores a grey face as high as a coloured one if the grey is
# given the hue of skin, in BGR, and its full contrast.
TINT = np.array([0.75, 0.9, 1.3], np.float32)[:, None, None]
LARGEST_GAIN = 4.0


class YuNet:
    face_sizes = (16.0, 256.0)
    lone_score = 0.785
    birth_score = 0.84
    sure_score = 0.7
    weak_score = 0.4
    hint_score = 0.34

    def __init__(self, path: Path, backend: Backend = CPU) -> None:
        self._network = open_network(_adapted(read_model(path)), backend)

    def detect(self, image: Image, min_score: float) -> Detections:
        below, beside = (-side % STRIDES[-1] for side in image.shape[:2])
        darkest, brightest, _, _ = cv2.minMaxLoc(image)
        gain = min(255 / (brightest - darkest + 1), LARGEST_GAIN)
        stretched = cv2.convertScaleAbs(image, None, gain, -gain * darkest)
        padded = cv2.copyMakeBorder(stretched, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        planes = padded.astype(np.float32)[None, None]
        squared_scores, boxes, points = self._network.run(None, {"input": planes})
        kept = np.flatnonzero(squared_scores > min_score**2)
        if not len(kept):
            return NO_FACES
        cells = _cells(*padded.shape[:2])[kept]
        cell, stride, boxes = cells[:, :2], cells[:, 2:], boxes[0, kept]
        sides = np.exp(boxes[:, 2:]) * stride
        return Detections(
            np.hstack([(cell + boxes[:, :2]) * stride - sides / 2, sides]),
            (cell[:, None] + points[0, kept].reshape(-1, 5, 2)) * stride[:, None],
            np.sqrt(squared_scores[0, kept, 0]),
        )


@lru_cache(maxsize=128)
def _cells(height: int, width: int) -> Floats:
    """Column, row and stride of each output cell, in the network's order."""
    levels = []
    for stride in STRIDES:
        rows, columns = np.indices((height // stride, width // stride)).reshape(2, -1)
        levels.append(np.stack([columns, rows, np.full_like(rows, stride)], axis=1))
    return np.concatenate(levels).astype(np.float32)


def _adapted(model: Any) -> bytes:
    """For luma of any size, with three outputs. As published: 640 x 640 BGR, and twelve."""
    graph = model.graph
    kernel = next(tensor for tensor in graph.initializer if tensor.name == graph.node[0].input[1])
    summed = (values_of(kernel) * TINT).sum(axis=1, keepdims=True)
    kernel.CopyFrom(tensor_of(kernel.name, summed))
    graph.input[0].type.tensor_type.shape.dim[1].dim_value = 1
    for axis in (2, 3):
        graph.input[0].type.tensor_type.shape.dim[axis].dim_param = f"axis{axis}"
    del graph.value_info[:], graph.output[:]
    for head in ("cls", "obj", "bbox", "kps"):
        levels = [f"{head}_{stride}" for stride in STRIDES]
        graph.node.append(node_of("Concat", levels, head, axis=1))
    graph.node.append(node_of("Mul", ["cls", "obj"], "squared_score"))
    for name in ("squared_score", "bbox", "kps"):
        graph.output.add(name=name)
    return bytes(model.SerializeToString())

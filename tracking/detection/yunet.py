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
HEADS = ("cls", "obj", "bbox", "kps")
# YuNet learnt from colour photos. It scores a grey face as high as a coloured one if the grey is
# given the hue of skin, in BGR, and its full contrast.
TINT = np.array([0.75, 0.9, 1.3], np.float32)[:, None, None]
LARGEST_GAIN = 4.0


class YuNet:
    face_sizes = (16.0, 256.0)
    lone_score = 0.79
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
        squared_scores, places = self._network.run(None, {"input": planes})
        (kept,) = (squared_scores > min_score**2).nonzero()
        if not len(kept):
            return NO_FACES
        # For each cell: the box's centre, the log of its sides, and the five landmarks.
        cells, pairs = _cells(*padded.shape)[kept, None], places[kept].reshape(-1, 7, 2)
        points = (cells[..., :2] + pairs) * cells[..., 2:]
        sides = np.exp(pairs[:, 1]) * cells[:, 0, 2:]
        boxes = np.concatenate([points[:, 0] - sides / 2, sides], axis=1)
        return Detections(boxes, points[:, 2:], np.sqrt(squared_scores[kept]))


@lru_cache(maxsize=128)
def _cells(height: int, width: int) -> Floats:
    """Column, row and stride of each output cell, in the network's order."""
    levels = []
    for stride in STRIDES:
        rows, columns = np.indices((height // stride, width // stride)).reshape(2, -1)
        levels.append(np.stack([columns, rows, np.full_like(rows, stride)], axis=1))
    return np.concatenate(levels).astype(np.float32)


def _adapted(model: Any) -> bytes:
    """For luma of any size, with two outputs. As published: 640 x 640 BGR, and twelve."""
    graph = model.graph
    kernel = next(tensor for tensor in graph.initializer if tensor.name == graph.node[0].input[1])
    summed = (values_of(kernel) * TINT).sum(axis=1, keepdims=True)
    kernel.CopyFrom(tensor_of(kernel.name, summed))
    graph.input[0].type.tensor_type.shape.dim[1].dim_value = 1
    for axis in (2, 3):
        graph.input[0].type.tensor_type.shape.dim[axis].dim_param = f"axis{axis}"
    _join_heads(graph)
    return bytes(model.SerializeToString())


def _join_heads(graph: Any) -> None:
    """A level's four heads have 16 channels together, and run as fast as one of them alone."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    first = next(i for i, node in enumerate(graph.node) if "bbox_head" in "".join(node.input))
    features = [node.input[0] for node in graph.node[first : first + 2 * len(STRIDES) : 2]]
    del graph.node[first:], graph.value_info[:], graph.output[:]

    def joined(part: str) -> str:
        parts = [values_of(weights[f"bbox_head.multi_level_{head}.{part}"]) for head in HEADS]
        graph.initializer.append(tensor_of(part, np.concatenate(parts)))
        return part

    for level, source in enumerate(features):
        mixing, spreading = (
            [joined(f"{level}.{layer}.weight"), joined(f"{level}.{layer}.bias")]
            for layer in ("conv1", "conv2")
        )
        graph.node.extend(
            [
                node_of("Conv", [source, *mixing], f"mixed{level}"),
                node_of(
                    "Conv", [f"mixed{level}", *spreading], f"map{level}", group=16, pads=4 * [1]
                ),
                node_of("Transpose", [f"map{level}"], f"grid{level}", perm=[0, 2, 3, 1]),
                node_of("Flatten", [f"grid{level}"], f"cells{level}", axis=3),
            ]
        )
    graph.node.extend(
        [
            node_of("Concat", [f"cells{level}" for level in range(len(STRIDES))], "cells", axis=0),
            node_of("Split", ["cells"], "logits", "places", axis=1, split=[2, 14]),
            node_of("Sigmoid", ["logits"], "chances"),
            node_of("ReduceProd", ["chances"], "squared_scores", axes=[1], keepdims=0),
        ]
    )
    for name in ("squared_scores", "places"):
        graph.output.add(name=name)

"""The face network's two stages in PyTorch, and their export."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from tracking.detection.network import JUDGE, SCANNER, VIEW_SIZE


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, pad: int = 1) -> nn.Module:
    """Plain convolutions with channels in sixteens are what ONNX Runtime runs fastest."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, pad, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _head(inputs: int) -> nn.Module:
    output = nn.Conv2d(32, 4, 1)
    assert output.bias is not None
    # Nearly every cell holds no face.
    nn.init.constant_(output.bias[:1], -4)
    return nn.Sequential(_layer(inputs, 32, 1, pad=0), output)


class Scanner(nn.Module):
    """Log luma to a map at each stride: a logit, the centre's offset in cells, and log size."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            _layer(1, 32, 6, stride=4, pad=3), _layer(32, 32, stride=2), _layer(32, 32)
        )
        self.coarse = nn.Sequential(_layer(32, 48, stride=2), _layer(48, 48))
        self.fine_head, self.coarse_head = _head(32), _head(48)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        fine = self.fine(pictures)
        return [self.fine_head(fine).float(), self.coarse_head(self.coarse(fine)).float()]


class Judge(nn.Module):
    """A view to a logit and seven points: the box's two corners, then the landmarks.

    Points are measured from the square's centre, in units of its size.
    """

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            _layer(1, 32, 4, stride=2),
            _layer(32, 32, stride=2),
            _layer(32, 32),
            _layer(32, 64, stride=2),
            _layer(64, 64),
            _layer(64, 80, pad=0),
            nn.Flatten(),
            nn.Linear(80 * 3 * 3, 160, bias=False),
            nn.BatchNorm1d(160),
            nn.ReLU(inplace=True),
        )
        self.head = nn.Linear(160, 15)
        nn.init.zeros_(self.head.weight)

    def forward(self, views: Tensor) -> Tensor:
        # The middle sets the exposure, so that a window behind a face does not flatten it.
        middle = views[:, :, 10:-10, 10:-10]
        mean = middle.mean((2, 3), keepdim=True)
        contrast = (middle - mean).abs().mean((2, 3), keepdim=True) + 2
        features = self.features(((views - mean) / contrast).clamp(-5, 5))
        with torch.autocast("cpu", enabled=False):
            answers: Tensor = self.head(features.float())
        return torch.cat([answers[:, :1], answers[:, 1:] / 8], 1)


def peaks(level: Tensor) -> Tensor:
    """A scanner's map with scores for logits, zeroed where a neighbour scores higher."""
    scores = level[:, :1].sigmoid()
    highest = scores >= nn.functional.max_pool2d(scores, 3, 1, 1)
    return torch.cat([scores * highest, level[:, 1:]], 1)


class _Scoring(nn.Module):
    """A stage as it ships, with scores in place of logits."""

    def __init__(self, stage: Scanner | Judge) -> None:
        super().__init__()
        self.stage = stage

    def forward(self, pictures: Tensor) -> list[Tensor]:
        answers = self.stage(pictures)
        if isinstance(self.stage, Scanner):
            return [peaks(level) for level in answers]
        return [torch.cat([answers[:, :1].sigmoid(), answers[:, 1:]], 1)]


def export(scanner: Scanner, judge: Judge, folder: Path) -> None:
    free = torch.export.Dim.DYNAMIC
    stages: list[tuple[Scanner | Judge, str, Tensor, dict[int, object]]] = [
        (scanner, SCANNER, torch.zeros(1, 1, 96, 128), {2: free, 3: free}),
        (judge, JUDGE, torch.zeros(2, 1, VIEW_SIZE, VIEW_SIZE), {0: free}),
    ]
    for stage, name, example, axes in stages:
        program = torch.onnx.export(
            _Scoring(stage).eval(),
            (example,),
            input_names=["input"],
            dynamic_shapes=(axes,),
            opset_version=18,
            verbose=False,
        )
        assert program is not None
        model = program.model_proto
        # The exporter notes the source file of every node.
        for node in model.graph.node:
            del node.metadata_props[:]
        onnx.save(model, folder / name)

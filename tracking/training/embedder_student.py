"""The embedder's network, as it is trained."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking.training.embedder_teacher import EARLY_CHANNELS, LATE_CHANNELS, Lesson

EARLY_WIDTH, LATE_WIDTH, DIMENSIONS = 64, 128, 128


class Convolution(nn.Module):
    """3 x 3 and batch-normalised. The kernel is kept as a matrix, which is what Muon optimises."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, gain: float = 1) -> None:
        super().__init__()
        self.kernel = nn.Parameter(torch.randn(outputs, 9 * inputs) * 0.03)
        self.norm = nn.BatchNorm2d(outputs)
        nn.init.constant_(self.norm.weight, gain)
        self._stride = stride

    def forward(self, maps: Tensor) -> Tensor:
        kernel = self.kernel.view(len(self.kernel), 3, 3, -1).permute(0, 3, 1, 2)
        normalised: Tensor = self.norm(functional.conv2d(maps, kernel, None, self._stride, 1))
        return normalised


class Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(Convolution(width, width), nn.SiLU(), Convolution(width, width, gain=0.4))

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self[2](self[1](self[0](maps)))


class Student(nn.Module):
    """Its maps lie on the teacher's 14 x 14 and 7 x 7 grids, so the hints apply cell by cell."""

    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(
            nn.Conv2d(1, 32, 5, 2, 2, bias=False),
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
            Convolution(32, EARLY_WIDTH, stride=2),
            nn.SiLU(),
            Residual(EARLY_WIDTH),
        )
        self.early[0].to(memory_format=torch.channels_last)
        self.late = nn.Sequential(
            Convolution(EARLY_WIDTH, LATE_WIDTH, stride=2), nn.SiLU(), Residual(LATE_WIDTH)
        )
        self.last = nn.Sequential(
            Residual(LATE_WIDTH), Residual(LATE_WIDTH), nn.BatchNorm2d(LATE_WIDTH)
        )
        self.dense = nn.Parameter(torch.randn(49, LATE_WIDTH, DIMENSIONS) * 0.02)
        self.early_hint = nn.Linear(EARLY_WIDTH, EARLY_CHANNELS)
        self.late_hint = nn.Linear(LATE_WIDTH, LATE_CHANNELS)

    def forward(self, faces: Tensor) -> Tensor:
        return self.answer(faces).vectors

    def answer(self, faces: Tensor) -> Lesson:
        early = self.early(faces)
        late = self.late(early)
        parts = torch.bmm(self.last(late).flatten(2).permute(2, 0, 1), self.dense).transpose(0, 1)
        return Lesson(
            parts.float().sum(1) / 7,
            self.early_hint(early.permute(0, 2, 3, 1)),
            self.late_hint(late.permute(0, 2, 3, 1)),
            parts,
        )

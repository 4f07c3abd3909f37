"""Train the face network on one core: python -m tracking.training.detector DATA MODELS"""

import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss, softplus

from tracking.arrays import Floats, Image
from tracking.detection.network import (
    CELL_FACE_SIZES,
    LOG_LUMA,
    STRIDES,
    VIEW_CONTEXT,
    VIEW_SIZE,
    proposals,
    views,
)
from tracking.geometry import crop_face
from tracking.training.datasets import Sources
from tracking.training.detector_material import gather
from tracking.training.detector_networks import Judge, Scanner, export, peaks
from tracking.training.detector_pictures import MOST_FACES, Painter
from tracking.weights import SHIPPED

PICTURE_SIDE = 127
PICTURES_PER_STEP = 24
VIEWS_PER_STEP = 192
LEARNING_RATE = 4e-3
LEVEL_FACE_SIZES = ((12.0, 33.0), (28.0, 85.0))
PROPOSAL_SCORE = 0.03
STEPS_PER_ROUND = 100
MINED_BATCHES = 64
MINED_PROPOSAL_SCORE = 0.06
# False detections are kept with a margin, so that they can be shown a little shifted.
SLACK = 3
WIDE_SIZE = VIEW_SIZE + 2 * SLACK
FALSE_VIEWS_PER_ROUND = 500
FALSE_VIEWS_KEPT = 30_000


class Trainer:
    """Both stages learn from the same pictures, and the judge also from the scanner's mistakes."""

    def __init__(self, painter: Painter, seed: int) -> None:
        torch.manual_seed(seed)
        self.scanner, self.judge = Scanner(), Judge()
        self.stages = nn.ModuleList([self.scanner, self.judge])
        self.stages.to(memory_format=torch.channels_last)
        self._painter = painter
        self._random = np.random.default_rng(seed)
        self._false_views = np.zeros((0, 1, WIDE_SIZE, WIDE_SIZE), np.uint8)
        hidden = [weight for weight in self.stages.parameters() if _is_hidden(weight)]
        # Muon takes matrices only. These share the kernels' memory.
        self._matrices = {weight: _as_matrix(weight.detach()) for weight in hidden}
        self._optimisers = [
            torch.optim.Muon(
                list(self._matrices.values()), weight_decay=0.03, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.AdamW(
                [weight for weight in self.stages.parameters() if not _is_hidden(weight)],
                weight_decay=0,
                fused=True,
            ),
        ]

    def step(self, rate: float) -> list[float]:
        """Learn from one batch. Returns the scanner's and the judge's two losses each."""
        self.stages.train()
        drawn = [self._painter.with_faces(PICTURE_SIDE) for _ in range(PICTURES_PER_STEP)]
        pictures, faces = [picture for picture, _ in drawn], [points for _, points in drawn]
        maps = self._scan(pictures)
        seen, wanted = self._judge_batch(pictures, faces, _proposed(maps, PROPOSAL_SCORE))
        losses = [*_scanner_losses(maps, faces), *_judge_losses(self._judge(seen), wanted)]
        self.stages.zero_grad()
        torch.autograd.backward(losses)
        for weight, matrix in self._matrices.items():
            assert weight.grad is not None
            matrix.grad = _as_matrix(weight.grad)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        return [loss.item() for loss in losses]

    @torch.no_grad()
    def gather_false_detections(self) -> int:
        """One round over new faceless pictures. Returns how many false faces scored above 0.5."""
        self.stages.eval()
        found = []
        for _ in range(MINED_BATCHES):
            pictures = [self._painter.without_faces(PICTURE_SIDE) for _ in range(PICTURES_PER_STEP)]
            proposed = _proposed(self._scan(pictures), MINED_PROPOSAL_SCORE)
            for picture, squares in zip(pictures, proposed, strict=True):
                found += [_wide_view(picture, square) for square in squares[:8].tolist()]
        wide = np.array(found, np.uint8).reshape(-1, 1, WIDE_SIZE, WIDE_SIZE)
        # Whole batches only: every new shape costs the convolution library a compilation.
        batches = np.resize(
            wide, (len(wide) // VIEWS_PER_STEP + 1, VIEWS_PER_STEP, *wide.shape[1:])
        )
        seen = batches[..., SLACK:-SLACK, SLACK:-SLACK]
        logits = torch.cat([self._judge(batch)[:, 0] for batch in seen]).numpy()
        worst = np.concatenate(batches)[np.argsort(-logits)[:FALSE_VIEWS_PER_ROUND]]
        self._false_views = np.concatenate([worst, self._false_views])[:FALSE_VIEWS_KEPT]
        return int((logits > 0).sum())

    def _scan(self, pictures: list[Image]) -> list[Tensor]:
        planes = np.stack([cv2.LUT(picture, LOG_LUMA) for picture in pictures])[..., None]
        with torch.autocast("cpu", torch.bfloat16):
            return list(self.scanner(torch.from_numpy(planes).permute(0, 3, 1, 2)))

    def _judge(self, seen: Image) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            answers: Tensor = self.judge(torch.from_numpy(seen).float())
        return answers

    def _judge_batch(
        self, pictures: list[Image], faces: list[Floats], proposed: list[Floats]
    ) -> tuple[Image, Tensor]:
        """Views of the faces, with their points; then near misses and gathered false detections."""
        true, wanted, false = [], [], []
        for picture, points, squares in zip(pictures, faces, proposed, strict=True):
            exact = _squares(points)
            spread = self._random.choice([0.05, 0.08, 0.15], (len(exact), 1))
            error = np.clip(self._random.normal(0, spread, exact.shape), -0.3, 0.3)
            centre, size = exact[:, :2], exact[:, 2:]
            rough = np.hstack([centre + error[:, :2] * size, size * np.exp(1.4 * error[:, 2:])])
            true.append(views(picture, rough))
            wanted.append((points - rough[:, None, :2]) / rough[:, None, 2:])
            offset = np.linalg.norm(squares[:, None, :2] - centre, axis=2) / size.T
            near = (offset < 0.5) & (np.abs(np.log2(squares[:, 2:] / size.T)) < 1)
            false.append(views(picture, self._random.permutation(squares[~near.any(1)])[:1]))
        kept = self._random.integers(len(self._false_views), size=VIEWS_PER_STEP)
        left, top = self._random.integers(2 * SLACK + 1, size=2)
        gathered = self._false_views[kept, :, top : top + VIEW_SIZE, left : left + VIEW_SIZE]
        gathered[::2] = gathered[::2, ..., ::-1]
        seen = np.concatenate([*true, *false, gathered])[:VIEWS_PER_STEP]
        return seen, torch.from_numpy(np.concatenate(wanted).reshape(-1, 14)).float()


def _is_hidden(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= 16


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1).flatten(1)


def _wide_view(picture: Image, square: list[float]) -> Image:
    x, y, size = square
    side = VIEW_CONTEXT * size * WIDE_SIZE / VIEW_SIZE
    return crop_face(picture, np.array([side, 0, x, y]), WIDE_SIZE)


def _squares(points: Floats) -> Floats:
    first, last = points[:, 0], points[:, 1]
    return np.column_stack([(first + last) / 2, np.sqrt((last - first).prod(1))])


def _proposed(maps: list[Tensor], min_score: float) -> list[Floats]:
    levels = [peaks(level.detach()).clamp(-3, 1.2).numpy() for level in maps]
    return [proposals(list(each), min_score) for each in zip(*levels, strict=True)]


def _scanner_losses(maps: list[Tensor], faces: list[Floats]) -> tuple[Tensor, Tensor]:
    """Cells at a face's centre must fire. Those beside it, or of nearly its size, are let be."""
    squares = np.full((len(faces), MOST_FACES, 3), 1e4, np.float32)
    for padded, points in zip(squares, faces, strict=True):
        padded[: len(points)] = _squares(points)
    x, y, size = torch.from_numpy(squares).permute(2, 0, 1)[..., None, None]
    finding, placing = torch.zeros(()), torch.zeros(())
    for level, stride, usual, (low, high) in zip(
        maps, STRIDES, CELL_FACE_SIZES, LEVEL_FACE_SIZES, strict=True
    ):
        cells = torch.arange(level.shape[-1])
        right, down = x / stride - cells, y / stride - cells[:, None]
        distance = torch.maximum(right.abs(), down.abs())
        fits = (size >= low) & (size <= high)
        centred = (fits & (distance < 0.6)).any(1)
        spared = ((size > low / 1.25) & (size < high * 1.25) & (distance < 1)).any(1) & ~centred
        finding = finding + binary_cross_entropy_with_logits(
            level[:, 0], centred.float(), (~spared).float(), reduction="sum"
        )
        picture, face, row, column = torch.nonzero(fits & (distance < 1), as_tuple=True)
        offsets = [right[picture, face, 0, column], down[picture, face, row, 0]]
        wanted = torch.stack([*offsets, (size[picture, face, 0, 0] / usual).log()], 1)
        errors = (level[picture, 1:, row, column] - wanted) * torch.tensor([1, 1, 2])
        placing = placing + 0.3 * errors.abs().sum()
    count = max(sum(map(len, faces)), 1)
    return finding / count, placing / count


def _judge_losses(answers: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    of_faces, of_others = answers[: len(wanted), 0], answers[len(wanted) :, 0]
    # Some faces are degraded past all recognition. The floor keeps them from teaching blobs.
    missed = -(of_faces.sigmoid() + 0.05).log().sum()
    return (
        1.5 * (missed + softplus(of_others).sum()) / len(answers),
        8 * smooth_l1_loss(answers[: len(wanted), 1:], wanted, beta=0.01),
    )


def train(trainer: Trainer, minutes: float, checkpoint: Path) -> None:
    """The learning rate falls to zero over the time that is given."""
    start, steps = time.monotonic(), 0
    while (progress := (time.monotonic() - start) / 60 / minutes) < 1:
        false = trainer.gather_false_detections()
        losses = []
        for _ in range(STEPS_PER_ROUND):
            steps += 1
            losses.append(trainer.step(LEARNING_RATE * min(steps / 100, 1) * (1 - progress)))
        torch.save(trainer.stages.state_dict(), checkpoint)
        print(
            f"{progress:4.0%}  step {steps}  CPU {time.process_time():.0f} s"
            f"  losses {np.mean(losses, axis=0).round(3)}  false faces {false}",
            flush=True,
        )


def main() -> None:
    parser = Sources.parser(__doc__)
    parser.add_argument("--minutes", type=float, default=18, help="how long to train")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", action="store_true", help="start from the last checkpoint")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="the folder for the weights")
    arguments = parser.parse_args()
    sources = Sources.from_arguments(arguments)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    training, _ = gather(sources)
    trainer = Trainer(Painter(training, arguments.seed), arguments.seed)
    checkpoint = sources.cache / "detector.pt"
    if arguments.resume:
        trainer.stages.load_state_dict(torch.load(checkpoint))
    train(trainer, arguments.minutes, checkpoint)
    arguments.out.mkdir(parents=True, exist_ok=True)
    export(trainer.scanner, trainer.judge, arguments.out)


if __name__ == "__main__":
    main()

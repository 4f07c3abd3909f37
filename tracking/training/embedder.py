"""Train the built-in embedder, with SFace as its teacher. An interrupted run resumes.

python -m tracking.training.embedder DATA MODELS
"""

import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tracking.arrays import Floats
from tracking.identity.network import WEIGHTS, standardised
from tracking.training.datasets import Sources
from tracking.training.embedder_export import export
from tracking.training.embedder_faces import Spoiler, lighting_ratios
from tracking.training.embedder_lessons import Lessons, training_faces
from tracking.training.embedder_student import Student
from tracking.training.embedder_teacher import Lesson

BATCH = 128
KERNEL_RATE, OTHER_RATE = 4e-3, 2e-3
HINT_WEIGHTS = (0.4, 0.8, 2.0)
INVENTING_SHARE = 0.85
STEPS_PER_CHECKPOINT = 200
EXAMPLES_FOR_EXPORT = 1000


def losses(answer: Lesson, lesson: Lesson) -> Tensor:
    """The cosine distance of the vectors, then the squared error of each hint."""
    distance = 1 - functional.cosine_similarity(answer.vectors, lesson.vectors).mean()
    hints = zip(answer[1:], lesson[1:], strict=True)
    return torch.stack([distance, *(functional.mse_loss(a.float(), b) for a, b in hints)])


def optimisers(student: Student) -> list[torch.optim.Optimizer]:
    kernels = [value for name, value in student.named_parameters() if name.endswith("kernel")]
    others = [value for name, value in student.named_parameters() if not name.endswith("kernel")]
    return [
        torch.optim.Muon(kernels, KERNEL_RATE, 0.1, 0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, OTHER_RATE, weight_decay=0.05, fused=True),
    ]


def train(sources: Sources, checkpoint: Path, minutes: float, lighting: Floats) -> None:
    """The schedule follows the clock, so a slower machine ends on time with fewer steps."""
    torch.manual_seed(0)
    student = Student()
    average = AveragedModel(student, multi_avg_fn=get_ema_multi_avg_fn(0.9), use_buffers=True)
    solvers = optimisers(student)
    parts = {"student": student, "average": average, "muon": solvers[0], "adam": solvers[1]}
    state = {"step": 0, "seconds": 0.0, "lessons": 0}
    if checkpoint.exists():
        state = torch.load(checkpoint)
        for name, part in parts.items():
            part.load_state_dict(state[name])
    if state["seconds"] >= 60 * minutes:
        return
    started, step = time.monotonic() - state["seconds"], int(state["step"])
    rng = np.random.default_rng(step)
    lessons = Lessons(sources, int(state["lessons"]))
    spoiler = Spoiler(lighting, rng)
    recent = torch.zeros(4)
    progress = 0.0
    while progress < 1:
        step += 1
        progress = min((time.monotonic() - started) / (60 * minutes), 1)
        if progress < INVENTING_SHARE:
            lessons.invent(rng)
        crops, lesson = lessons.draw(rng, BATCH)
        faces = torch.from_numpy(standardised(spoiler.spoil(crops)))
        with torch.autocast("cpu", torch.bfloat16):
            answer = student.answer(faces)
        errors = losses(answer, lesson)
        # Hints speed up learning, but in the end only the vector counts.
        (errors[0] + (1 - 0.75 * progress) * errors[1:] @ torch.tensor(HINT_WEIGHTS)).backward()
        for solver in solvers:
            solver.param_groups[0]["lr"] = solver.defaults["lr"] * min(step / 20, 1 - progress)
            solver.step()
            solver.zero_grad()
        recent = recent.lerp(errors.detach(), 0.05)
        if step % 10 == 0:
            average.update_parameters(student)
        if step % STEPS_PER_CHECKPOINT == 0 or progress == 1:
            state = {"step": step, "seconds": time.monotonic() - started, "lessons": lessons.count}
            print(f"{progress:.0%}", state, f"CPU {time.process_time():.0f} s", recent, flush=True)
            saved = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | saved, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)


def averaged_student(checkpoint: Path) -> Student:
    average = AveragedModel(Student())
    average.load_state_dict(torch.load(checkpoint)["average"])
    student: Student = average.module
    return student


def example_inputs(sources: Sources, lighting: Floats) -> Floats:
    rng, faces = np.random.default_rng(0), training_faces(sources, "lfw", "london")
    chosen = rng.permutation(len(faces))[:EXAMPLES_FOR_EXPORT]
    grey = np.array([cv2.cvtColor(faces[i].crop(), cv2.COLOR_BGR2GRAY) for i in chosen])
    return standardised(Spoiler(lighting, rng).spoil(grey))


def main() -> None:
    parser = Sources.parser(__doc__)
    parser.add_argument("--minutes", type=float, default=75, help="in all, with earlier runs")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    sources = Sources.from_arguments(arguments)
    torch.set_num_threads(1)
    checkpoint = sources.cache / "embedder.pt"
    lighting = lighting_ratios(training_faces(sources, "yaleb"))
    train(sources, checkpoint, arguments.minutes, lighting)
    export(averaged_student(checkpoint), example_inputs(sources, lighting), arguments.out)


if __name__ == "__main__":
    main()

"""Train the pose estimator and the generic pose eigenspace."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from tracking.arrays import Floats
from tracking.pose.estimator import WEIGHTS, PoseEstimator
from tracking.pose.generic import MEAN_TURNS, save_turns
from tracking.training.datasets import Sources, labelled_faces
from tracking.training.pose.generic import generic_turns
from tracking.training.pose.heads import SUITE_PEOPLE, Head, training_heads
from tracking.training.pose.labelling import angles_by_appearance, angles_by_landmarks
from tracking.training.pose.nodding import with_lent_nods
from tracking.training.pose.regression import (
    Basis,
    Examples,
    examples_of,
    features_of,
    fit,
    with_angles,
)
from tracking.training.pose.views import random_view
from tracking.weights import SHIPPED

STEPS = 4000
FOLDS = 4


def main() -> None:
    parser = Sources.parser(__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument(
        "--cross-validate",
        action="store_true",
        help="write nothing; print the error on Pointing'04 people left out in turn",
    )
    arguments = parser.parse_args()
    sources, random = Sources.from_arguments(arguments), np.random.default_rng(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)

    pointing = [f for f in labelled_faces(sources, "pointing04") if f.person not in SUITE_PEOPLE]
    london, congress, lfw = (
        [face for face in labelled_faces(sources, name) if not face.held_out]
        for name in ("london", "congress", "lfw")
    )
    sitters = training_heads(pointing, studio=True)
    studio = sitters * 2 + training_heads(london, studio=True) * 3
    outside = training_heads(congress + list({face.person: face for face in lfw}.values()))

    basis, examples = make_examples(studio, outside, random)
    if arguments.cross_validate:
        cross_validate(examples, basis, sitters)
        return
    weights = {name: part.astype(np.float16) for name, part in train(examples, basis).items()}
    np.savez(arguments.out / WEIGHTS.name, allow_pickle=False, **weights)
    save_turns(arguments.out / MEAN_TURNS.name, generic_turns(pointing, london))


def make_examples(
    studio: list[Head], outside: list[Head], random: np.random.Generator
) -> tuple[Basis, Examples]:
    """The heads from outside the studios are model-labelled by a first estimator."""
    basis = Basis.of(features_of([random_view(head, random) for head in studio * 2 + outside]))
    stated = examples_of(studio * 7, basis, random)
    first = PoseEstimator(train(stated, basis, STEPS // 3))
    judged = (angles_by_appearance(first, outside) + angles_by_landmarks(studio, outside)) / 2
    return basis, stated + examples_of(with_angles(outside, judged) * 4, basis, random)


def train(examples: Examples, basis: Basis, steps: int = STEPS) -> dict[str, Floats]:
    return fit(with_lent_nods(examples, np.random.default_rng(0)), basis, steps)


def cross_validate(examples: Examples, basis: Basis, sitters: Sequence[Head]) -> None:
    people, errors = sorted({head.person for head in sitters}), []
    for fold in range(FOLDS):
        left_out = people[fold::FOLDS]
        estimator = PoseEstimator(train(examples[~np.isin(examples.people, left_out)], basis))
        heads = [head for head in sitters if head.person in left_out]
        stated = np.array([head.angles for head in heads])
        wrong = np.abs(angles_by_appearance(estimator, heads) - stated)
        errors.append(wrong[np.abs(stated[:, 1]) <= 30])
    print("yaw {:.1f}°, pitch {:.1f}°".format(*np.concatenate(errors).mean(0)))


if __name__ == "__main__":
    main()

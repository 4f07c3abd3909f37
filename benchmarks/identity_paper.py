"""Buenaposada's experiment, one picture each and a closed set, with the paper's rule and ours:

python -m benchmarks.identity_paper SUITE MODELS
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.identity import chosen_engines, gallery_of, people_in, print_table, suite_parser
from tracking.arrays import Floats
from tracking.engines import Engine, load_engine
from tracking.frames import Frame
from tracking.geometry import warps_from_landmarks
from tracking.identity.embedder import unit
from tracking.identity.evidence import Evidence, View
from tracking.identity.gallery import Gallery
from tracking.media import open_footage
from tracking.pipeline import Tracker
from tracking.portraits import find_portraits
from tracking.results import Face
from tracking.training.datasets import read_picture
from tracking.views import look_at

LOOK_EVERY = 8

Answers = Counter[tuple[str, str]]
"""How many clips of the first person were taken for the second."""


def main_faces(engine: Engine, path: Path) -> Iterator[tuple[Frame, Face]]:
    """The highest in each frame, since a shirt may have a face printed on it."""
    tracker = Tracker(engine, Gallery.empty(engine.stamp))
    with open_footage(path) as footage:
        for frame in footage:
            if faces := tracker.update(frame).faces:
                yield frame, min(faces, key=lambda face: face.box.y)


def identity_coefficients(engine: Engine, frame: Frame, landmarks: Floats) -> Floats:
    model = engine.face_model
    return unit(model.identities(model.fit([frame], warps_from_landmarks(landmarks[None])))[0])


def by_the_paper(engine: Engine, suite: Path, clips: dict[Path, str]) -> Answers:
    """P(g | x_1..t) is proportional to |cos(x_t, x_g)| P(g | x_1..t-1), in every frame."""
    photos = sorted(suite.glob("gallery/*"))
    portraits = (find_portraits(engine, read_picture(path)) for path in photos)
    known = np.array(
        [
            identity_coefficients(engine, Frame.from_bgr(p.image), p.faces[0].landmarks)
            for p in portraits
        ]
    )
    answers: Answers = Counter()
    for path, person in clips.items():
        log_posterior = np.zeros(len(photos))
        for frame, face in main_faces(engine, path):
            cosines = known @ identity_coefficients(engine, frame, face.landmarks)
            log_posterior += np.log(np.abs(cosines) + 1e-12)
        answers[person, photos[log_posterior.argmax()].stem] += 1
    return answers


def by_evidence(engine: Engine, suite: Path, clips: dict[Path, str]) -> Answers:
    """The best match, whether or not it would be enough for a name."""
    gallery = gallery_of(engine, suite)
    answers: Answers = Counter()
    for path, person in clips.items():
        evidence = Evidence(engine.calibration)
        for index, (frame, face) in enumerate(main_faces(engine, path)):
            if index % LOOK_EVERY == 0:
                box = np.array(face.box, np.float32)
                look = look_at(engine.face_model, frame, box, face.landmarks, 1, face.pose)
                vector = engine.embedder.embed(look.crop(engine.detector)[None])[0]
                evidence.add(View(vector, look.quality))
        answers[person, gallery.names[evidence.match(gallery).person_id]] += 1
    return answers


def print_confusions(answers: Answers) -> None:
    """The rows of the confusion matrix that hold a mistake; all others are on the diagonal."""
    mistaken = sorted({person for person, answer in answers if person != answer})
    taken_for = sorted({answer for person, answer in answers if person in mistaken})
    rows = [[person, *(answers[person, other] or "" for other in taken_for)] for person in mistaken]
    print_table(["Clips of, taken for", *taken_for], rows)


def main() -> None:
    options = suite_parser(__doc__).parse_args()
    clips = {path: person for path, person in people_in(options.suite).items() if person}
    subspace = load_engine("subspace", options.models, "cpu")
    results = {"the paper's rule": by_the_paper(subspace, options.suite, clips)}
    for engine in chosen_engines(options):
        results[f"evidence, {engine.name}"] = by_evidence(engine, options.suite, clips)
    for rule, answers in results.items():
        right = sum(count for (person, answer), count in answers.items() if person == answer)
        print(f"{rule}: {right} of {len(clips)}, {right / len(clips):.1%}\n")
        if right < len(clips):
            print_confusions(answers)


if __name__ == "__main__":
    main()

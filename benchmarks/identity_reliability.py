"""Whether the confidence means what it says: python -m benchmarks.identity_reliability SUITE MODELS

Each photo of the suite is seen as it is and through five poor cameras. Enrolled people and
strangers weigh the same in total, as the confidence assumes.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.identity import chosen_engines, gallery_of, people_in, print_table, suite_parser
from tracking.engines import Engine
from tracking.identity.evidence import USABLE_QUALITY, Evidence, View
from tracking.portraits import PortraitError, find_portraits
from tracking.training.calibration_views import looks
from tracking.training.datasets import LabelledFace, read_picture

BANDS = (0, 0.3, 0.5, 0.7, 0.9, 0.99, 1)
ANSWER = np.dtype(
    [(flag, bool) for flag in ("named", "right", "enrolled", "ranked_first", "as_it_is")]
    + [("confidence", float)]
)


def photos(engine: Engine, suite: Path) -> Iterator[LabelledFace]:
    for path, person in people_in(suite).items():
        try:
            face = find_portraits(engine, read_picture(path)).faces[0]
        except PortraitError:
            continue
        yield LabelledFace(path, person, np.array(face.box, np.float32), face.landmarks, 1)


def answers(engine: Engine, suite: Path) -> Iterator[tuple[object, ...]]:
    gallery, faces = gallery_of(engine, suite), list(photos(engine, suite))
    for picture, camera, look in looks(engine, faces):
        if look.quality >= USABLE_QUALITY:
            evidence, person = Evidence(engine.calibration), faces[picture].person
            evidence.add(
                View(engine.embedder.embed(look.crop(engine.detector)[None])[0], look.quality)
            )
            verdict, first = evidence.verdict(gallery), evidence.match(gallery).person_id
            flags = bool(verdict.name), verdict.name == person, bool(person)
            yield *flags, gallery.names[first] == person, camera == 0, verdict.confidence


def report(engine: Engine, suite: Path) -> None:
    found = np.fromiter(answers(engine, suite), ANSWER)
    enrolled = found["enrolled"]
    weights = np.where(enrolled, 1 / enrolled.sum(), 1 / (~enrolled).sum())
    bands = np.digitize(found["confidence"], BANDS[1:-1])
    rows: list[list[object]] = []
    for named in (True, False):
        for band in np.unique(bands[found["named"] == named]):
            chosen = (found["named"] == named) & (bands == band)
            said, right = (
                f"{np.average(found[key][chosen], weights=weights[chosen]):.3f}"
                for key in ("confidence", "right")
            )
            answer = "a name" if named else "unknown"
            rows.append([answer, f"{BANDS[band]} to {BANDS[band + 1]}", chosen.sum(), said, right])
    first_rank = found["ranked_first"][enrolled & found["as_it_is"]].mean()
    wrong = (found["named"] & ~found["right"]).sum()
    print(f"{engine.name}: ranked first in {first_rank:.3f} of the photos as they are;")
    print(f"{wrong} wrong names in {len(found)} views\n")
    print_table(["Answer", "Confidence", "Views", "Mean confidence", "Share right"], rows)


def main() -> None:
    options = suite_parser(__doc__).parse_args()
    for engine in chosen_engines(options):
        report(engine, options.suite)


if __name__ == "__main__":
    main()

"""Measure what each engine's similarities mean, on people whom no shipped model has learnt.

python -m tracking.training.calibration DATA MODELS
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from tracking.arrays import Floats
from tracking.engines import load_engine
from tracking.identity.calibration import (
    FISHER_GRID,
    LARGE_GALLERY,
    Calibration,
    Crowding,
    Population,
    without,
)
from tracking.identity.embedder import unit
from tracking.identity.evidence import USABLE_QUALITY
from tracking.training.calibration_views import ONE_SITTING, Views, held_out_views
from tracking.training.datasets import Sources

# For a small gallery and a large one. SFace tells strangers apart at so low a likeness that
# relatives and doubles would pass too, and those gather around the small gallery of a home or an
# office. The others' tails are longer and less surely fitted, so they are held to less.
FALSE_NAMING_RATES = {"neural": (1e-4, 4e-3), "builtin": (1e-4, 1e-4), "subspace": (1e-3, 1e-3)}
PHOTO_QUALITY = 0.5
"""Views from this quality up stand in for enrolled photos."""
QUALITY_BANDS = (USABLE_QUALITY, 0.35, 0.6, 0.8, 1.01)
TAIL_SHARES = np.array([0.5, 0.1, 1e-2, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5])
FEWEST_IN_TAIL = 8
SAME_PERSON_CORE = 3.0

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Pairs:
    """Each pair's similarity in Fisher's z, and the quality of its probe."""

    scores: Floats
    qualities: Floats

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        scores, qualities = [part.scores for part in parts], [part.qualities for part in parts]
        return cls(np.concatenate(scores), np.concatenate(qualities))


@dataclass(frozen=True)
class Meeting:
    """The views of one camera against the photos of one camera, all from one set."""

    similarities: Floats
    qualities: Floats
    same_person: Flags
    same_picture: Flags
    one_camera: bool
    one_sitting: bool

    def rivals(self) -> Floats:
        """Each view's similarities to a gallery's worth of other people's photos."""
        order = np.random.default_rng(0).random(self.similarities.shape) + self.same_person
        count = min(LARGE_GALLERY, (~self.same_person).sum(axis=1).min())
        return np.take_along_axis(self.similarities, order.argsort()[:, :count], axis=1)

    def pairs(self, chosen: Flags, excess: Floats) -> Pairs:
        rows = np.nonzero(chosen)[0]
        scores = np.clip(self.similarities[chosen] - excess[rows], -0.98, 0.98)
        return Pairs(np.arctanh(scores), self.qualities[rows])


def meetings(views: Views, common: Floats) -> Iterator[Meeting]:
    """A view meets the photos of its own set, as they are and as its own camera saw them.

    People who share a studio, a camera and a light are the hardest strangers to tell apart.
    """
    for name, camera in itertools.product(np.unique(views.sets), np.unique(views.cameras)):
        probes = (views.sets == name) & (views.cameras == camera)
        probes &= views.qualities >= USABLE_QUALITY
        for photo_camera in sorted({0, camera}):
            photos = (views.sets == name) & (views.cameras == photo_camera)
            photos &= views.qualities >= PHOTO_QUALITY
            if probes.any() and photos.any():
                yield Meeting(
                    without(common, views.vectors[probes]) @ views.vectors[photos].T,
                    views.qualities[probes],
                    views.people[probes, None] == views.people[photos],
                    views.pictures[probes, None] == views.pictures[photos],
                    one_camera=photo_camera > 0,
                    one_sitting=name in ONE_SITTING,
                )


def fit_crowding(met: list[Meeting]) -> Crowding:
    levels = [
        Crowding.measured(rivals)
        for each in met
        if each.one_camera and (rivals := each.rivals()).shape[1] == LARGE_GALLERY
    ]
    return Crowding(
        *np.quantile(np.concatenate(levels), (0.5, 0.9)).astype(float).round(4).tolist()
    )


def fit_strangers(pairs: Pairs) -> Population:
    """Fitted to the upper quantiles, since wrong names come from there."""
    bands = []
    band_of = np.digitize(pairs.qualities, QUALITY_BANDS)
    for chosen in (band_of == band for band in np.unique(band_of)):
        shares = TAIL_SHARES[chosen.sum() * TAIL_SHARES >= FEWEST_IN_TAIL]
        quantiles = np.quantile(pairs.scores[chosen], 1 - shares)
        bands.append((float(pairs.qualities[chosen].mean()), -np.log(shares), quantiles))

    def errors(values: Floats) -> Floats:
        model = _population(values)
        # A cell's rarity is that of its lower edge.
        edges = FISHER_GRID - (FISHER_GRID[1] - FISHER_GRID[0]) / 2
        return np.concatenate(
            [np.interp(rarities, model.rarities(q), edges) - found for q, rarities, found in bands]
        )

    bounds = (-1, -1, 0.01, 0.01, 1), (1, 1, 1, 1, 8)
    return _population(least_squares(errors, (0, 0, 0.1, 0.1, 4), bounds=bounds).x.round(4))


def fit_same_person(pairs: Pairs) -> Population:
    line = np.polynomial.Polynomial.fit(pairs.qualities, pairs.scores, 1)
    spread = (pairs.scores - line(pairs.qualities)).std()
    return _population(np.round([line(0), line(1), spread, spread, SAME_PERSON_CORE], 4))


def _population(values: Floats) -> Population:
    poor_mean, good_mean, poor_spread, good_spread, core = values.tolist()
    return Population((poor_mean, good_mean), (poor_spread, good_spread), core)


def calibrate(views: Views, false_naming_rates: tuple[float, float]) -> Calibration:
    common = unit(views.vectors[views.qualities >= PHOTO_QUALITY].mean(axis=0))
    met = list(meetings(views, common))
    crowding = fit_crowding(met)
    strangers: list[Pairs] = []
    one_sitting: list[Pairs] = []
    two_occasions: list[Pairs] = []
    for each in met:
        excess = crowding.excess(each.rivals())
        strangers.append(each.pairs(~each.same_person, excess))
        same_person = one_sitting if each.one_sitting else two_occasions
        same_person.append(each.pairs(each.same_person & ~each.same_picture, excess))
    return Calibration(
        fit_strangers(Pairs.joined(strangers)),
        fit_same_person(Pairs.joined(one_sitting)),
        fit_same_person(Pairs.joined(two_occasions)),
        crowding,
        false_naming_rates,
        common,
    )


def main() -> None:
    parser = Sources.parser(__doc__)
    engines = list(FALSE_NAMING_RATES)
    parser.add_argument("--engines", nargs="+", choices=engines, default=engines)
    arguments = parser.parse_args()
    sources = Sources.from_arguments(arguments)
    for name in arguments.engines:
        engine = load_engine(name, sources.models, "cpu")
        calibrate(held_out_views(engine, sources), FALSE_NAMING_RATES[name]).save(name)


if __name__ == "__main__":
    main()

"""Measure what each engine's similarities mean, on people whom no shipped model has learnt."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from tracking.arrays import Floats
from tracking.engines import ENGINES, load_engine
from tracking.identity.calibration import FISHER_GRID, Calibration, Population, without
from tracking.identity.embedder import unit
from tracking.identity.evidence import USABLE_QUALITY
from tracking.training.calibration_views import ONE_SITTING, Views, held_out_views
from tracking.training.datasets import Sources

PHOTO_QUALITY = 0.5
"""Views from this quality up stand in for enrolled photos."""
QUALITY_BANDS = (USABLE_QUALITY, 0.35, 0.6, 0.8, 1.01)
TAIL_SHARES = np.array([0.5, 0.1, 1e-2, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5])
FEWEST_IN_TAIL = 8
SAME_PERSON_CORE = 3.0


@dataclass(frozen=True)
class Pairs:
    """Each pair's similarity in Fisher's z, and the quality of its probe."""

    scores: Floats
    qualities: Floats


def pairs_of(views: Views, common: Floats) -> tuple[Pairs, Pairs, Pairs]:
    """Of two people, of one sitting, and of two occasions.

    A probe meets the photos of its own set, as they are and as its own camera saw them: people
    who share a studio, a camera and a light are the strangers that are hardest to tell apart.
    """
    probes, photos = views.qualities >= USABLE_QUALITY, views.qualities >= PHOTO_QUALITY
    similarities = without(common, views.vectors[probes]) @ views.vectors[photos].T

    def shared(labels: np.ndarray) -> np.ndarray:
        return np.asarray(labels[probes, None] == labels[photos])

    met = shared(views.sets) & ~shared(views.pictures)
    met &= shared(views.cameras) | (views.cameras[photos] == 0)
    same = shared(views.people)
    sitting = np.isin(views.sets[photos], ONE_SITTING)
    qualities = np.broadcast_to(views.qualities[probes, None], similarities.shape)
    strangers, one_sitting, two_occasions = (
        Pairs(np.arctanh(np.clip(similarities[chosen], -0.98, 0.98)), qualities[chosen])
        for chosen in (met & ~same, met & same & sitting, met & same & ~sitting)
    )
    return strangers, one_sitting, two_occasions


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


def calibrate(views: Views) -> Calibration:
    common = unit(views.vectors[views.qualities >= PHOTO_QUALITY].mean(axis=0))
    strangers, *same_person = pairs_of(views, common)
    one_sitting, two_occasions = map(fit_same_person, same_person)
    return Calibration(fit_strangers(strangers), one_sitting, two_occasions, common)


def main() -> None:
    parser = Sources.parser(__doc__)
    engines = [name for name in ENGINES if name != "auto"]
    parser.add_argument("--engines", nargs="+", choices=engines, default=engines)
    arguments = parser.parse_args()
    sources = Sources.from_arguments(arguments)
    for name in arguments.engines:
        engine = load_engine(name, sources.models, "cpu")
        calibrate(held_out_views(engine, sources)).save(name)


if __name__ == "__main__":
    main()

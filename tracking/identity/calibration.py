"""What an embedder's similarities mean, as measured on held-out people."""

import json
import math
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from tracking.arrays import Floats
from tracking.identity.embedder import unit
from tracking.weights import SHIPPED

# Fisher's z, the inverse tanh of a cosine, is close to Gaussian where cosines are not.
FISHER_GRID = np.linspace(-1.5, 2.5, 401)
COSINE_GRID = np.tanh(FISHER_GRID)
QUALITY_STEPS = 20
MIDDLING_QUALITY = 0.5
# How often the two views that are compared come from one sitting.
SITTING_SHARE_WITH_PHOTO, SITTING_SHARE_IN_TRACK = 0.5, 0.9
NEAREST_SHARE = 0.05
ASSUMED_RIVALS = 30
SMALL_GALLERY, LARGE_GALLERY = 30, 200


@dataclass(frozen=True)
class Crowding:
    """How like a face is to the nearest twentieth of the people who are not its best match.

    A face that shares a camera, a pose or an age with the photos is more like all of them, and a
    likeness to one of them then says that much less.
    """

    usual: float
    high: float
    """Reached by one face in ten before the photos' own camera. Assumed of a small gallery."""

    @staticmethod
    def measured(rivals: Floats) -> Floats:
        """From similarities along the last axis."""
        nearest = math.ceil(NEAREST_SHARE * rivals.shape[-1])
        return np.asarray(np.partition(rivals, -nearest)[..., -nearest:].mean(axis=-1))

    def excess(self, rivals: Floats) -> Floats:
        """What to take off the face's similarities."""
        count = rivals.shape[-1]
        found = self.measured(rivals) if count else np.zeros(rivals.shape[:-1])
        level = (count * found + ASSUMED_RIVALS * self.high) / (count + ASSUMED_RIVALS)
        return np.asarray(level - self.usual)


@dataclass(frozen=True)
class Population:
    """Similarities of one kind of pair, in Fisher's z: a Gaussian core with exponential tails."""

    mean: tuple[float, float]
    """At quality 0 and at quality 1; linear between."""
    spread: tuple[float, float]
    core: float
    """How many spreads from the mean the tails take over."""

    def log_masses(self, quality: float | Floats) -> Floats:
        """The log probability of each cell of `FISHER_GRID`, along a new last axis."""
        qualities = np.asarray(quality)[..., None]
        mean, spread = (np.interp(qualities, (0, 1), ends) for ends in (self.mean, self.spread))
        shape = -self.core * np.hypot(self.core, (FISHER_GRID - mean) / spread)
        return np.asarray(shape - np.logaddexp.reduce(shape, axis=-1, keepdims=True))

    def rarities(self, quality: float | Floats) -> Floats:
        """Minus the log probability of reaching each cell."""
        downward = self.log_masses(quality)[..., ::-1]
        return np.asarray(-np.logaddexp.accumulate(downward, axis=-1)[..., ::-1])


@dataclass(frozen=True, eq=False)
class Calibration:
    strangers: Population
    """Two people, as often before one camera as before two."""
    one_sitting: Population
    two_occasions: Population
    crowding: Crowding
    false_naming_rates: tuple[float, float]
    """The share of strangers who may pass for someone, up to a small gallery and from a large."""
    common: Floats
    """The unit direction that all faces share. It says nothing about who they are."""

    @staticmethod
    def path(engine_name: str) -> Path:
        return SHIPPED / f"calibration-{engine_name}.json"

    @staticmethod
    @cache
    def shipped(engine_name: str) -> "Calibration":
        stored = json.loads(Calibration.path(engine_name).read_text())
        return Calibration(
            Population(**stored["strangers"]),
            Population(**stored["one_sitting"]),
            Population(**stored["two_occasions"]),
            Crowding(**stored["crowding"]),
            stored["false_naming_rates"],
            np.array(stored["common"], np.float32),
        )

    def save(self, engine_name: str) -> None:
        stored = asdict(self) | {"common": self.common.astype(float).round(4).tolist()}
        rows = ",\n".join(f'  "{key}": {json.dumps(row)}' for key, row in stored.items())
        self.path(engine_name).write_text(f"{{\n{rows}\n}}\n")

    def personal(self, vectors: Floats) -> Floats:
        """Unit vectors without the common direction. Similarities below are of such probes."""
        return without(self.common, vectors)

    def log_ratios(self, similarities: Floats, quality: float) -> Floats:
        """The log likelihood ratios that a view and enrolled photos show the same person."""
        return np.asarray(np.interp(similarities, COSINE_GRID, self._with_photo[_step(quality)]))

    def log_ratio_in_track(self, similarity: float, quality: float) -> float:
        """The same for two views from one camera, moments apart."""
        return float(np.interp(similarity, COSINE_GRID, self._in_track[_step(quality)]))

    def rarity(self, similarity: float, quality: float) -> float:
        """Minus the log of the chance that a stranger is this like a given person."""
        return float(np.interp(similarity, COSINE_GRID, self._rarities[_step(quality)]))

    def rarity_needed(self, people: int) -> float:
        """For a name. A stranger has one chance with each person, so it grows with the gallery."""
        rate = np.interp(people, (SMALL_GALLERY, LARGE_GALLERY), np.log(self.false_naming_rates))
        return math.log(max(people, SMALL_GALLERY)) - float(rate)

    @cached_property
    def _with_photo(self) -> Floats:
        return self._ratio_table(SITTING_SHARE_WITH_PHOTO)

    @cached_property
    def _in_track(self) -> Floats:
        return self._ratio_table(SITTING_SHARE_IN_TRACK)

    @cached_property
    def _rarities(self) -> Floats:
        # Poor views vary in more ways than were simulated, so whatever the fit says, they never
        # need less likeness than a middling one.
        qualities = np.linspace(0, 1, QUALITY_STEPS + 1)
        middling = self.strangers.rarities(np.maximum(qualities, MIDDLING_QUALITY))
        return np.asarray(np.minimum(self.strangers.rarities(qualities), middling))

    def _ratio_table(self, sitting_share: float) -> Floats:
        qualities = np.linspace(0, 1, QUALITY_STEPS + 1)
        same = np.logaddexp(
            np.log(sitting_share) + self.one_sitting.log_masses(qualities),
            np.log1p(-sitting_share) + self.two_occasions.log_masses(qualities),
        )
        ratios = same - self.strangers.log_masses(qualities)
        # Far below the strangers' mean, the wider population would win again.
        return np.asarray(np.minimum.accumulate(ratios[:, ::-1], axis=1)[:, ::-1])


def without(direction: Floats, vectors: Floats) -> Floats:
    return unit(vectors - (vectors @ direction)[..., None] * direction)


def _step(quality: float) -> int:
    return round(quality * QUALITY_STEPS)

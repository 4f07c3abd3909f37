"""Evidence for a name, accumulated along a track (Buenaposada and others, section 3).

The paper's filter multiplies P(g | x_1..t-1) by a likelihood for each frame. Views of one face
are far from independent, so here the factor is conditional on the views before it: the calibrated
likelihood ratio of the pooled views with the new one, over that without it. The product
telescopes, so the pool is the filter's whole state. It fits any gallery, and a face that is seen
for an hour converges on one fixed likeness where the paper's product would grow without bound.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracking.arrays import Floats
from tracking.identity.calibration import Calibration
from tracking.identity.embedder import unit
from tracking.identity.gallery import Gallery
from tracking.results import UNKNOWN, Verdict

CONFIDENT = 0.7
# A name that has been given stays down to this confidence, and a bar this many times lower.
STILL_CONFIDENT, KEEPING_SLACK = 0.5, 10
LEAD = 0.06
"""The similarity by which the best match must beat the second."""

USABLE_QUALITY = 0.15
REMEMBERED_VIEWS = 16
# The similarities between which a view goes from wholly new to a mere repeat.
NEW_BELOW, REPEAT_ABOVE = 0.85, 0.98


class Patience(NamedTuple):
    """When a face without a name is worth another view."""

    least_chance: float
    """Of being the best match, for this row to apply."""
    first_wait_s: float
    growth: float
    """Of the wait, with each view."""
    better: float
    """The gain in quality that ends the wait."""


PATIENCE = (
    Patience(0.4, 0.25, 1.15, 0.15),
    Patience(0.1, 0.25, 1.5, 0.15),
    Patience(0.02, 2.0, 1.5, 0.3),
    Patience(0.0, 2.0, 10.0, math.inf),
)
LONGEST_WAIT_S = 20.0
AS_GOOD = 0.6


@dataclass(frozen=True, slots=True)
class View:
    vector: Floats
    quality: float
    time: float = 0.0

    @property
    def weight(self) -> float:
        """An embedding's error grows about as its quality falls, so this is an inverse variance."""
        return self.quality**2 + 1e-6


class Match(NamedTuple):
    """The person whom a face is most like."""

    person_id: int
    chance: float
    chance_enrolled: float
    lead: float
    margin: float
    """The log of how many times rarer such a likeness is among strangers than a name needs."""


class Evidence:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._pool = np.zeros_like(calibration.common)
        self._distinct: deque[View] = deque(maxlen=REMEMBERED_VIEWS)
        self._quality = 0.0
        self._added = 0
        self._latest = -math.inf
        self._judged: Gallery | None = None
        self._verdict = UNKNOWN
        self._best_chance = 0.0

    @classmethod
    def of(cls, calibration: Calibration, view: View) -> "Evidence":
        evidence = cls(calibration)
        evidence.add(view)
        return evidence

    def add(self, view: View) -> None:
        """A view counts for its weight, less what a like view has counted already."""
        view = View(self._calibration.personal(view.vector), view.quality, view.time)
        counted = 0.0
        if self._distinct:
            likeness = np.array([seen.vector for seen in self._distinct]) @ view.vector
            repeats = np.interp(likeness, (NEW_BELOW, REPEAT_ABOVE), (0, 1))
            counted = float((repeats * [seen.weight for seen in self._distinct]).max())
        if view.weight > counted:
            self._pool += (view.weight - counted) * view.vector
            self._distinct.append(view)
        self._quality = max(self._quality, view.quality)
        self._added += 1
        self._latest, self._judged = view.time, None

    def verdict(self, gallery: Gallery) -> Verdict:
        """Needs no new view when the gallery has changed."""
        if gallery is not self._judged:
            self._judged, self._verdict = gallery, self._judge(gallery)
        return self._verdict

    def wants(self, quality: float, time: float, gallery: Gallery) -> bool:
        """Whether one more view could change the verdict: a clearly better one, or a later one.

        A view right after the last mostly repeats it, and each further view moves the pool less,
        so the wait grows with every view.
        """
        if quality < USABLE_QUALITY or not len(gallery):
            return False
        if self._quality < USABLE_QUALITY:
            return True
        if self.verdict(gallery).person_id is not None:
            return False
        patience = next(row for row in PATIENCE if self._best_chance >= row.least_chance)
        if quality > self._quality + patience.better:
            return True
        wait = patience.first_wait_s * patience.growth ** min(self._added - 1, 100)
        due = time - self._latest >= min(wait, LONGEST_WAIT_S)
        return due and quality > AS_GOOD * self._quality

    def same_person(self, view: View) -> float:
        """The log likelihood ratio that the view shows the same person as the views so far."""
        if not self._distinct:
            return 0.0
        vector = self._calibration.personal(view.vector)
        quality = min(view.quality, self._quality)
        ratio = self._calibration.log_ratio_in_track(float(unit(self._pool) @ vector), quality)
        # Nothing was calibrated below the usable quality, so the ratio fades out there.
        return ratio * min(quality / USABLE_QUALITY, 1)

    def likeliest(self, gallery: Gallery) -> Verdict:
        """As `verdict`, but of several people who all match, the best is taken."""
        if not len(gallery) or self._quality < USABLE_QUALITY:
            return UNKNOWN
        match = self.match(gallery)
        if match.margin < 0 or match.chance_enrolled < CONFIDENT:
            return UNKNOWN
        return Verdict(match.person_id, gallery.names[match.person_id], match.chance)

    def match(self, gallery: Gallery) -> Match:
        """Needs a view, and someone enrolled."""
        calibration = self._calibration
        similarities = gallery.similarities(unit(self._pool))
        best = int(similarities.argmax())
        rivals = np.delete(similarities, best)
        lead = float(similarities[best] - rivals.max(initial=-1))
        similarities = similarities - calibration.crowding.excess(rivals)
        chances = posterior(calibration.log_ratios(similarities, self._quality))
        rarity = calibration.rarity(float(similarities[best]), self._quality)
        margin = rarity - calibration.rarity_needed(len(gallery))
        person_id = int(gallery.people[best])
        return Match(person_id, float(chances[best]), float(chances.sum()), lead, margin)

    def _judge(self, gallery: Gallery) -> Verdict:
        if not len(gallery):
            return Verdict(confidence=1.0)
        if self._quality < USABLE_QUALITY:
            return UNKNOWN
        match = self.match(gallery)
        self._best_chance = match.chance
        kept = match.person_id == self._verdict.person_id
        slack, needed = (math.log(KEEPING_SLACK), STILL_CONFIDENT) if kept else (0, CONFIDENT)
        if match.margin >= -slack and match.lead >= LEAD and match.chance >= needed:
            return Verdict(match.person_id, gallery.names[match.person_id], match.chance)
        return Verdict(confidence=max(1 - match.chance_enrolled, 0.0))


def posterior(log_ratios: Floats) -> Floats:
    """Each person's probability, if a face is as likely a stranger's as anyone's who is enrolled.

    The unknown hypothesis thus weighs as much as all the people together.
    """
    peak = max(float(log_ratios.max()), 0.0)
    ratios = np.exp(log_ratios - peak)
    return np.asarray(ratios / (ratios.sum() + len(ratios) * math.exp(-peak)))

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

import numpy as np

from tracking.arrays import Floats
from tracking.identity.calibration import Calibration
from tracking.identity.embedder import unit
from tracking.identity.gallery import Gallery
from tracking.results import UNKNOWN, Verdict

FALSE_NAMING_RATE = 1e-3
"""The share of strangers that may be as like someone in the gallery as a name needs."""
SMALLEST_GALLERY = 20
"""A smaller gallery is held to this one's bar: its people often share a camera, or a family."""
CONFIDENT = 0.9
# A name that has been given stays down to this confidence, and a bar this many times lower.
STILL_CONFIDENT, KEEPING_SLACK = 0.7, 10
LEAD = 0.06
"""The similarity by which the best match must beat the second."""

USABLE_QUALITY = 0.15
REMEMBERED_VIEWS = 16
# The similarities between which a view goes from wholly new to a mere repeat.
NEW_BELOW, REPEAT_ABOVE = 0.7, 0.97
# Below this chance of being enrolled, a face counts as a stranger's.
HOPELESS = 0.1
BETTER_FOR_UNDECIDED, BETTER_FOR_STRANGER = 0.1, 0.25
SECOND_LOOK_AFTER = 12


@dataclass(frozen=True, slots=True)
class View:
    vector: Floats
    quality: float

    @property
    def weight(self) -> float:
        """An embedding's error grows about as its quality falls, so this is an inverse variance."""
        return self.quality**2 + 1e-6


class Evidence:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._pool = np.zeros_like(calibration.common)
        self._distinct: deque[View] = deque(maxlen=REMEMBERED_VIEWS)
        self._quality = 0.0
        self._added = 0
        self._declined = 0
        self._judged: Gallery | None = None
        self._verdict = UNKNOWN
        self._chance_enrolled = 0.5

    def add(self, view: View) -> None:
        """A view counts for its weight, less what a like view has counted already."""
        view = View(self._calibration.personal(view.vector), view.quality)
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
        self._declined, self._judged = 0, None

    def verdict(self, gallery: Gallery) -> Verdict:
        """Needs no new view when the gallery has changed."""
        if gallery is not self._judged:
            self._judged, self._verdict = gallery, self._judge(gallery)
        return self._verdict

    def wants(self, quality: float, gallery: Gallery) -> bool:
        """Whether one more view of this quality could change the verdict.

        Ask once for each view on offer: an undecided face is tried again after twice as many
        offers each time, and a clear stranger once.
        """
        if quality < USABLE_QUALITY or not len(gallery):
            return False
        if self._quality < USABLE_QUALITY:
            return True
        if self.verdict(gallery).person_id is not None:
            return False
        self._declined += 1
        as_good = quality > 0.8 * self._quality
        if self._chance_enrolled < HOPELESS:
            due = self._added == 1 and self._declined >= SECOND_LOOK_AFTER
            return quality > self._quality + BETTER_FOR_STRANGER or (due and as_good)
        due = self._declined.bit_length() >= self._added
        return quality > self._quality + BETTER_FOR_UNDECIDED or (due and as_good)

    def same_person(self, view: View) -> float:
        """The log likelihood ratio that the view shows the same person as the views so far."""
        if not self._distinct:
            return 0.0
        vector = self._calibration.personal(view.vector)
        quality = min(view.quality, self._quality)
        ratio = self._calibration.log_ratio_in_track(float(unit(self._pool) @ vector), quality)
        # Nothing was calibrated below the usable quality, so the ratio fades out there.
        return ratio * min(quality / USABLE_QUALITY, 1)

    def _judge(self, gallery: Gallery) -> Verdict:
        if not len(gallery):
            return Verdict(confidence=1.0)
        if self._quality < USABLE_QUALITY:
            return UNKNOWN
        similarities = gallery.similarities(unit(self._pool))
        chances = posterior(self._calibration.log_ratios(similarities, self._quality))
        self._chance_enrolled = float(chances.sum())
        best = int(similarities.argmax())
        person_id, similarity = int(gallery.people[best]), float(similarities[best])
        rivals = np.count_nonzero(similarities > similarity - LEAD) - 1

        kept = person_id == self._verdict.person_id
        allowed = FALSE_NAMING_RATE * (KEEPING_SLACK if kept else 1)
        bar = math.log(max(len(gallery), SMALLEST_GALLERY) / allowed)
        rare = self._calibration.rarity(similarity, self._quality) >= bar
        if rare and not rivals and chances[best] >= (STILL_CONFIDENT if kept else CONFIDENT):
            return Verdict(person_id, gallery.names[person_id], float(chances[best]))
        return Verdict(confidence=max(1 - self._chance_enrolled, 0.0))


def posterior(log_ratios: Floats) -> Floats:
    """Each person's probability, if a face is as likely a stranger's as anyone's who is enrolled.

    The unknown hypothesis thus weighs as much as all the people together.
    """
    peak = max(float(log_ratios.max()), 0.0)
    ratios = np.exp(log_ratios - peak)
    return np.asarray(ratios / (ratios.sum() + len(ratios) * math.exp(-peak)))

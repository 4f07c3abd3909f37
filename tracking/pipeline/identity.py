"""Who a track shows: which views are embedded, and when the name is in doubt.

Embedding is the costly step, so cheap tests of continuity decide when it is needed. A break in
the track, or a face that looks like none of its verified views, raises a doubt. The embedder then
either clears it, or finds that the person has changed.
"""

import math
from collections import deque
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.engines import Engine
from tracking.identity.embedder import unit
from tracking.identity.evidence import Evidence, View
from tracking.identity.gallery import Gallery
from tracking.results import UNKNOWN, Verdict
from tracking.views import Look

SAME_ODDS, CHANGED_ODDS = 2.0, -1.0
TELLING_QUALITY = 0.2
"""Below this a view cannot tell two people apart, and is not spent on a doubt."""
# Correlations of signatures. Of two people in one studio, fewer than 1 in 1,000 reach the first,
# and about 1 in 15 the second.
FAMILIAR, SIMILAR = 0.86, 0.7
REMEMBERED_LOOKS = 24
# How long an unfamiliar face goes unchecked: one with a name that looks different, any other, and
# at the very most.
STRANGE_UNCHECKED_S, UNFAMILIAR_UNCHECKED_S, LONGEST_UNCHECKED_S = 0.5, 3.0, 20.0
UNNAMED_RETRY_S = 1.0
RETRY_S = 0.25
MOST_TRIES = 4
BETTER_VIEW = 1.15


class Break(Enum):
    """What put the name in doubt. The value is the log odds that the person is still the same."""

    DRIFT = 4.0
    JUMP = 1.5
    CUT = 0.0


@dataclass
class Doubt:
    cause: Break
    since: float
    """The first break that is not cleared up. The frames before it show the known person."""
    latest: float
    """The last break. The frames from it on show one person, whoever that is."""
    thumbnail: Image | None = None
    tries: int = 0
    next_try: float = -math.inf


@dataclass(frozen=True)
class Sample:
    """What is kept of a look, without its frame."""

    time: float
    crop: Image
    thumbnail: Image
    quality: float
    signature: Floats


class Identity:
    def __init__(self, engine: Engine, embed_on: Executor | None) -> None:
        self._engine, self._embed_on = engine, embed_on
        self._evidence = Evidence(engine.calibration)
        self._counted: deque[tuple[float, Floats]] = deque(maxlen=REMEMBERED_LOOKS)
        """The quality and signature of the views in the evidence."""
        self._wanted = False
        self._gallery: Gallery | None = None
        self._verdict = UNKNOWN
        self._familiar: deque[Floats] = deque(maxlen=REMEMBERED_LOOKS)
        self._last_trusted = self._last_embedded = -math.inf
        self._weakest_link = (-math.inf, -math.inf)
        self._pending: tuple[list[Sample], Future[Floats]] | None = None
        self.best: Sample | None = None
        self.doubt: Doubt | None = None

    @property
    def suspect(self) -> bool:
        """Whether there is real cause to think that the present frame shows someone else."""
        return self.doubt is not None and (
            self.doubt.cause is not Break.DRIFT or self.doubt.tries > 0
        )

    def verdict(self, gallery: Gallery) -> Verdict:
        """Of the frames before any doubt."""
        if gallery is not self._gallery:
            self._gallery, self._verdict = gallery, self._evidence.verdict(gallery)
        return self._verdict

    def shown(self, gallery: Gallery) -> Verdict:
        """For the present frame: no name while it may be someone else's."""
        verdict = self.verdict(gallery)
        return UNKNOWN if self.suspect and verdict.name else verdict

    def followed(self, now: float, change: float) -> None:
        """Remember where the track was weakest: a change that is noticed late happened there."""
        self._weakest_link = max(self._weakest_link, (change, now))

    def question(self, cause: Break, now: float) -> None:
        if self._counted or self.doubt:
            self._pending = None  # its answer would be about the time before this break
        if self.doubt is None or not self.suspect:
            self.doubt = Doubt(cause, now, now)
        else:
            self.doubt.latest = now
            self.doubt.cause = min(self.doubt.cause, cause, key=lambda each: each.value)

    def observe(self, look: Look, gallery: Gallery) -> None:
        """Take a detection's view, and have it embedded if that could change anything."""
        if self._pending:
            return
        signature = _signature(look.patch)
        self._compare_with_familiar(look, signature, gallery)
        wanted = self._wanted = self._evidence.wants(look.quality, gallery)
        if self.doubt:
            self._inquire(self.doubt, look, signature)
        if self.doubt or self._pending:
            return
        if wanted or self.best is None or look.quality > BETTER_VIEW * self.best.quality:
            sample = self._sample(look, signature)
            if not self._counted:
                self._trust(sample)
            if wanted:
                self._embed([sample])
            elif self._last_trusted == sample.time:
                self.best = sample

    def collect(self) -> "Identity | None":
        """Take in a finished embedding. Returns the newcomer's identity if the person changed."""
        if self._pending is None or not self._pending[1].done():
            return None
        (samples, future), self._pending = self._pending, None
        *references, (view, sample) = (
            (View(vector, sample.quality), sample)
            for vector, sample in zip(future.result(), samples, strict=True)
        )
        for reference in references:
            self._add(*reference)
        ratio = self._evidence.same_person(view) if self._counted else math.inf
        if self._counted:
            odds = (self.doubt.cause if self.doubt else Break.DRIFT).value + ratio
            if odds < SAME_ODDS:
                return self._hesitate(sample, view, odds)
            self.doubt = None
        # Settled evidence takes only a clearly better view, or a slow change of face could
        # carry it along.
        better = all(sample.quality > BETTER_VIEW * quality for quality, _ in self._counted)
        if self._wanted or (better and ratio >= SAME_ODDS):
            self._add(view, sample)
        self._trusted_at(sample.time)
        if ratio > 0:
            self._trust(sample)
        return None

    def _compare_with_familiar(self, look: Look, signature: Floats, gallery: Gallery) -> None:
        now, doubt = look.frame.time, self.doubt
        likeness = (np.array(self._familiar) @ signature).max() if self._familiar else 0.0
        stale = bool(self._counted) and now - self._last_embedded > LONGEST_UNCHECKED_S
        if likeness >= FAMILIAR and not stale:
            if doubt is None or (doubt.cause is not Break.CUT and not doubt.tries):
                self.doubt = None
                self._trusted_at(now)
        elif doubt is None and self._counted and look.quality >= TELLING_QUALITY:
            anchored = any(known @ signature >= SIMILAR for _, known in self._counted)
            strange = not anchored and self.verdict(gallery).name
            if now - self._last_trusted >= (
                STRANGE_UNCHECKED_S if strange else UNFAMILIAR_UNCHECKED_S
            ):
                self._question_drift(now)

    def _inquire(self, doubt: Doubt, look: Look, signature: Floats) -> None:
        assert self.best is not None
        if doubt.thumbnail is None:
            doubt.thumbnail = look.thumbnail()
        telling = min(look.quality, self.best.quality) >= TELLING_QUALITY
        # With no name at stake, a doubt can wait for a while.
        due = max(
            doubt.next_try,
            -math.inf
            if self._verdict.name or self._wanted
            else self._last_embedded + UNNAMED_RETRY_S,
        )
        if doubt.cause is Break.CUT or (telling and look.frame.time >= due):
            reference = [] if self._counted else [self.best]
            self._embed([*reference, self._sample(look, signature)])
        elif self.best.quality < TELLING_QUALITY and not self._verdict.name:
            # Nothing was ever seen well enough to compare with: the track's path has to do.
            self.doubt = None

    def _hesitate(self, sample: Sample, view: View, odds: float) -> "Identity | None":
        doubt = self.doubt or self._question_drift(sample.time)
        doubt.tries += 1
        doubt.next_try = sample.time + RETRY_S
        if doubt.thumbnail is None:
            doubt.thumbnail = sample.thumbnail
        if odds > CHANGED_ODDS and doubt.tries < MOST_TRIES and doubt.cause is not Break.CUT:
            return None
        newcomer = Identity(self._engine, self._embed_on)
        newcomer._add(view, sample)
        newcomer._trust(sample)
        newcomer._last_embedded = sample.time
        return newcomer

    def _question_drift(self, now: float) -> Doubt:
        since = self._weakest_link[1] if self._weakest_link[1] > self._last_trusted else now
        self.doubt = Doubt(Break.DRIFT, min(since, now), min(since, now))
        return self.doubt

    def _sample(self, look: Look, signature: Floats) -> Sample:
        crop = look.crop(self._engine.detector)
        return Sample(look.frame.time, crop, look.thumbnail(), look.quality, signature)

    def _embed(self, samples: list[Sample]) -> None:
        embed, crops = self._engine.embedder.embed, np.stack([sample.crop for sample in samples])
        self._last_embedded = samples[-1].time
        if self._embed_on:
            self._pending = samples, self._embed_on.submit(embed, crops)
        else:
            self._pending = samples, Future()
            self._pending[1].set_result(embed(crops))

    def _add(self, view: View, sample: Sample) -> None:
        self._evidence.add(view)
        self._counted.append((sample.quality, sample.signature))
        self._gallery = None

    def _trust(self, sample: Sample) -> None:
        self._familiar.append(sample.signature)
        self._trusted_at(sample.time)
        if self.best is None or sample.quality > self.best.quality:
            self.best = sample

    def _trusted_at(self, time: float) -> None:
        self._last_trusted, self._weakest_link = time, (-math.inf, -math.inf)


def _signature(patch: Floats) -> Floats:
    """The patch's middle frequencies: light and noise drop out, and what is personal stays."""
    band = cv2.GaussianBlur(patch, (0, 0), 0.8) - cv2.GaussianBlur(patch, (0, 0), 2.5)
    return unit(band[10:46, 8:40].ravel())

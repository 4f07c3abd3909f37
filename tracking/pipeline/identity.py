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
TELLING_QUALITY = 0.25
"""Below this a view cannot tell two people apart, and is not spent on a doubt."""
FAMILIAR = 0.72
REMEMBERED_LOOKS = 24
NAMED_DRIFT_S, UNNAMED_DRIFT_S = 0.5, 3.0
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
    last_trusted: float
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
        self._has_views = False
        self._gallery: Gallery | None = None
        self._verdict = UNKNOWN
        self._familiar: deque[Floats] = deque(maxlen=REMEMBERED_LOOKS)
        self._last_trusted = -math.inf
        self._first_strange: float | None = None
        self._pending: tuple[list[Sample], Future[Floats]] | None = None
        self.best: Sample | None = None
        self.doubt: Doubt | None = None

    def verdict(self, gallery: Gallery) -> Verdict:
        """Of the frames before any doubt."""
        if gallery is not self._gallery:
            self._gallery, self._verdict = gallery, self._evidence.verdict(gallery)
        return self._verdict

    def shown(self, gallery: Gallery) -> Verdict:
        """For the present frame: no name while it may be someone else's."""
        doubt = self.doubt
        verdict = self.verdict(gallery)
        trusted = doubt is None or (doubt.cause is Break.DRIFT and not doubt.tries)
        return verdict if trusted or verdict.person_id is None else UNKNOWN

    def question(self, cause: Break, since: float, last_trusted: float) -> None:
        if self.doubt is None or self.doubt.cause is Break.DRIFT:
            self.doubt = Doubt(cause, since, last_trusted)
        elif cause is Break.CUT:
            self.doubt.cause = cause

    def observe(self, look: Look, gallery: Gallery) -> None:
        """Take a detection's view, and have it embedded if that could change anything."""
        if self._pending:
            return
        now, signature = look.frame.time, _signature(look.patch)
        self._compare_with_familiar(look, signature, gallery)
        doubt = self.doubt
        if doubt is None:
            wanted = self._evidence.wants(look.quality, gallery)
            better = self.best is None or look.quality > BETTER_VIEW * self.best.quality
            if wanted or better:
                sample = self._sample(look, signature)
                if not self._has_views or not wanted:
                    self._trust(sample)
                if wanted:
                    self._embed([sample])
            return
        assert self.best is not None
        telling = min(look.quality, self.best.quality) >= TELLING_QUALITY
        if now >= doubt.next_try and (telling or (doubt.cause is Break.CUT and not doubt.tries)):
            reference = [] if self._has_views else [self.best]
            self._embed([*reference, self._sample(look, signature)])
        elif self.best.quality < TELLING_QUALITY and doubt.cause is not Break.CUT:
            # Nothing was ever seen well enough to compare with: the track's path has to do.
            self.doubt = None

    def collect(self) -> "Identity | None":
        """Take in a finished embedding. Returns the newcomer's identity if the person changed."""
        if self._pending is None or not self._pending[1].done():
            return None
        (samples, future), self._pending = self._pending, None
        *references, view = (
            View(vector, sample.quality)
            for vector, sample in zip(future.result(), samples, strict=True)
        )
        for reference in references:
            self._add(reference)
        sample, doubt = samples[-1], self.doubt
        if doubt is not None and sample.time < doubt.since:
            doubt = None  # the view is from before the break, and says nothing about it
        if self._has_views:
            odds = (doubt.cause if doubt else Break.DRIFT).value + self._evidence.same_person(view)
            if odds < SAME_ODDS:
                return self._hesitate(sample, view, odds)
        if doubt:
            self.doubt = None
        self._add(view)
        self._trust(sample)
        return None

    def _hesitate(self, sample: Sample, view: View, odds: float) -> "Identity | None":
        if self.doubt is None:
            self._question_drift(sample.time)
        doubt = self.doubt
        assert doubt is not None
        doubt.tries += 1
        doubt.next_try = sample.time + RETRY_S
        if odds > CHANGED_ODDS and doubt.tries < MOST_TRIES and doubt.cause is not Break.CUT:
            return None
        newcomer = Identity(self._engine, self._embed_on)
        newcomer._add(view)
        newcomer._trust(sample)
        return newcomer

    def _compare_with_familiar(self, look: Look, signature: Floats, gallery: Gallery) -> None:
        now, doubt = look.frame.time, self.doubt
        if self._familiar and (np.array(self._familiar) @ signature).max() >= FAMILIAR:
            if doubt is None or (doubt.cause is not Break.CUT and not doubt.tries):
                self.doubt, self._first_strange, self._last_trusted = None, None, now
            return
        if self._first_strange is None:
            self._first_strange = now
        named = self.verdict(gallery).person_id is not None
        overdue = now - self._last_trusted >= (NAMED_DRIFT_S if named else UNNAMED_DRIFT_S)
        if doubt is None and self._has_views and overdue and look.quality >= TELLING_QUALITY:
            self._question_drift(now)

    def _question_drift(self, now: float) -> None:
        """The change may have come at any time since the last trusted view."""
        since = math.nextafter(min(self._last_trusted, now), math.inf)
        self.question(Break.DRIFT, since, self._last_trusted)

    def _sample(self, look: Look, signature: Floats) -> Sample:
        crop = look.crop(self._engine.detector)
        return Sample(look.frame.time, crop, look.thumbnail(), look.quality, signature)

    def _embed(self, samples: list[Sample]) -> None:
        embed, crops = self._engine.embedder.embed, np.stack([sample.crop for sample in samples])
        if self._embed_on:
            self._pending = samples, self._embed_on.submit(embed, crops)
        else:
            self._pending = samples, Future()
            self._pending[1].set_result(embed(crops))

    def _add(self, view: View) -> None:
        self._evidence.add(view)
        self._has_views, self._gallery = True, None

    def _trust(self, sample: Sample) -> None:
        self._familiar.append(sample.signature)
        self._last_trusted, self._first_strange = sample.time, None
        if self.best is None or sample.quality > self.best.quality:
            self.best = sample


def _signature(patch: Floats) -> Floats:
    """The patch's middle frequencies: light and noise drop out, and what is personal stays."""
    band = cv2.GaussianBlur(patch, (0, 0), 0.8) - cv2.GaussianBlur(patch, (0, 0), 2.5)
    return unit(band[10:46, 8:40].ravel())

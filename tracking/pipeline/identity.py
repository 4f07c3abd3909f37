"""Who a track shows: which views are embedded, and when the name is in doubt.

Embedding is the costly step, so cheaper tests of continuity decide when it is needed. A break in
the track raises a doubt, and so does a face that stops resembling its verified views. A glance
clears most doubts. The embedder clears the others, or finds that the person has changed.
"""

import math
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace

import numpy as np

from tracking.arrays import Floats, Image
from tracking.engines import Engine
from tracking.geometry import sizes
from tracking.identity.evidence import Evidence, View
from tracking.identity.gallery import Gallery
from tracking.pipeline.doubt import Break, Doubt
from tracking.pipeline.resemblance import Resemblance
from tracking.results import UNKNOWN, Verdict
from tracking.views import Look

SAME_ODDS, CHANGED_ODDS = 2.0, -1.0
NAME_KEEPING_ODDS = 7.0
"""What a glance must reach where a name is at stake."""
TELLING_QUALITY = 0.2
"""Below this a view cannot tell two people apart, and is not spent on a doubt."""
NAMED_GLANCE_EVERY_S, UNNAMED_GLANCE_EVERY_S = 0.5, 2.0
LONGEST_UNCLEAR_S = 2.0
"""How long a name lasts on glances that speak for it only weakly."""
LONGEST_UNNAMED_DOUBT_S = 1.0
"""With no name at stake, glances get this long to clear a doubt, unless they speak against it."""
LONGEST_UNEMBEDDED_S = 20.0
# A far face that has grown by this much within this time will soon give a better view.
FAR_SIZE, NEARING_GROWTH, NEARING_S = 44.0, 1.08, 0.9
RETRY_S = 0.25
MOST_TRIES = 4
BETTER_VIEW = 1.35


@dataclass(frozen=True)
class Sample:
    """What is kept of a look, without its frame."""

    time: float
    quality: float
    merit: float
    thumbnail: Image
    crop: Image
    glance: View | None = None

    @classmethod
    def of(cls, look: Look, glance: View | None = None) -> "Sample":
        pictures = look.thumbnail(), look.rough_crop()
        return cls(look.frame.time, look.quality, look.merit, *pictures, glance)


class Identity:
    def __init__(self, engine: Engine, embed_on: Executor | None) -> None:
        self._engine, self._embed_on = engine, embed_on
        self._evidence = Evidence(engine.calibration)
        self._embedded_quality = 0.0
        """Of the best view in the evidence."""
        self._resemblance = Resemblance(engine.glancer)
        self._wanted = False
        self._last_trusted = self._last_glance = self._last_embedded = -math.inf
        self._weakest_link = (-math.inf, -math.inf)
        self._largest, self._last_grew = 0.0, -math.inf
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
        return self._evidence.verdict(gallery)

    def shown(self, gallery: Gallery) -> Verdict:
        """For the present frame: no name while it may be someone else's."""
        verdict = self.verdict(gallery)
        return UNKNOWN if self.suspect and verdict.name else verdict

    def followed(self, now: float, change: float) -> None:
        """Remember where the track was weakest: a change that is noticed late happened there."""
        self._weakest_link = max(self._weakest_link, (change, now))

    def question(self, cause: Break, now: float) -> None:
        if self._embedded_quality or self.doubt:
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
        now, named = look.frame.time, self.verdict(gallery).person_id is not None
        nearing = self._is_nearing(look)
        self._wanted = not nearing and self._evidence.wants(look.quality, now, gallery)
        seen = self.best.quality if self.best else -math.inf
        better = self.best is None or look.merit > BETTER_VIEW * self.best.merit
        telling = look.quality >= TELLING_QUALITY
        if doubt := self.doubt:
            if doubt.thumbnail is None:
                doubt.thumbnail = look.thumbnail()
            if doubt.cause is not Break.CUT and seen < TELLING_QUALITY and not named:
                # Nothing was ever seen well enough to compare with: the track's path has to do.
                self.doubt = None
            elif doubt.cause is not Break.CUT and not (telling and now >= doubt.next_try):
                return
        waited = now - self._last_glance
        due = telling and waited >= (NAMED_GLANCE_EVERY_S if named else UNNAMED_GLANCE_EVERY_S)
        if self.doubt or due or self._wanted or (better and telling):
            self._examine(look, named, better)
        elif better:
            self.best = Sample.of(look)

    def collect(self) -> "Identity | None":
        """Take in a finished embedding. Returns the newcomer's identity if the person changed."""
        if self._pending is None or not self._pending[1].done():
            return None
        (samples, future), self._pending = self._pending, None
        *references, (sample, view) = (
            (sample, View(vector, sample.quality, sample.time))
            for sample, vector in zip(samples, future.result(), strict=True)
        )
        for reference in references:
            self._add(*reference)
        ratio = self._evidence.same_person(view) if self._embedded_quality else math.inf
        if (odds := self._prior + ratio) < SAME_ODDS:
            return self._hesitate(sample, odds, view)
        # Settled evidence takes only a clearly better view, or a slow change of face could
        # carry it along.
        better = view.quality > BETTER_VIEW * self._embedded_quality
        if self._wanted or (better and ratio >= SAME_ODDS):
            self._add(sample, view)
        elif ratio > 0 and sample.glance:
            self._resemblance.remember(sample.glance)
        self._trust(sample.time)
        return None

    def conclude(self, gallery: Gallery) -> None:
        """The track ends. If it was still waiting for a better view, its best one has to do."""
        best = self.best
        if best is None or self._embedded_quality:
            return
        if self._evidence.wants(best.quality, best.time, gallery):
            self._add(best, View(self._engine.embedder.embed(best.crop[None])[0], best.quality))

    def _is_nearing(self, look: Look) -> bool:
        size = float(sizes(look.box))
        if size > NEARING_GROWTH * self._largest:
            self._largest, self._last_grew = size, look.frame.time
        return size < FAR_SIZE and look.frame.time - self._last_grew < NEARING_S

    @property
    def _prior(self) -> float:
        return (self.doubt.cause if self.doubt else Break.DRIFT).value

    def _examine(self, look: Look, named: bool, better: bool) -> None:
        now, glance = look.frame.time, self._resemblance.glance(look)
        self._last_glance = now
        ratio = self._resemblance.log_ratio(glance)
        stale = self._embedded_quality and now - self._last_embedded > LONGEST_UNEMBEDDED_S
        if stale or (self.doubt and self.doubt.disputed):
            cleared = False
        else:
            cleared = self._prior + ratio >= (NAME_KEEPING_ODDS if named else SAME_ODDS)
            if not cleared and not self._wanted and self._may_wait(now, ratio, named):
                return
        if cleared:
            self._trust(now)
            if not (better or self._wanted):
                return
        sample = Sample.of(look, glance)
        if self._wanted or not cleared:
            # Without evidence so far, the embedder needs an earlier view to compare with.
            earlier = [self.best] if self.best and not (cleared or self._embedded_quality) else []
            self._embed([*earlier, replace(sample, crop=look.crop(self._engine.detector))])
        if cleared and better:
            self._add(sample, None)

    def _may_wait(self, now: float, ratio: float, named: bool) -> bool:
        """Whether an unclear glance can be left for the next one to settle."""
        if self.doubt is None:
            return ratio > 0 and now - self._last_trusted < LONGEST_UNCLEAR_S
        self.doubt.next_try = now + RETRY_S
        fresh = now - self.doubt.since < LONGEST_UNNAMED_DOUBT_S
        return fresh and not named and self._prior + ratio > CHANGED_ODDS

    def _hesitate(self, sample: Sample, odds: float, view: View) -> "Identity | None":
        doubt = self.doubt or self._question_drift(sample.time)
        doubt.tries += 1
        doubt.next_try = sample.time + RETRY_S
        if doubt.thumbnail is None:
            doubt.thumbnail = sample.thumbnail
        if odds > CHANGED_ODDS and doubt.tries < MOST_TRIES and doubt.cause is not Break.CUT:
            return None
        newcomer = Identity(self._engine, self._embed_on)
        newcomer._add(sample, view)
        newcomer._trust(sample.time)
        newcomer._last_glance = newcomer._last_embedded = sample.time
        return newcomer

    def _question_drift(self, now: float) -> Doubt:
        weakest = self._weakest_link[1]
        since = min(weakest, now) if weakest > self._last_trusted else now
        self.doubt = Doubt(Break.DRIFT, since, since)
        return self.doubt

    def _embed(self, samples: list[Sample]) -> None:
        embed, crops = self._engine.embedder.embed, np.stack([sample.crop for sample in samples])
        self._last_embedded = samples[-1].time
        if self._embed_on:
            self._pending = samples, self._embed_on.submit(embed, crops)
        else:
            self._pending = samples, Future()
            self._pending[1].set_result(embed(crops))

    def _add(self, sample: Sample, view: View | None) -> None:
        """Let the sample stand for the person, and count its embedding if it has one."""
        if view:
            self._evidence.add(view)
            self._embedded_quality = max(self._embedded_quality, view.quality, 1e-6)
        if sample.glance:
            self._resemblance.anchor(sample.glance)
        if self.best is None or sample.merit > self.best.merit:
            self.best = sample

    def _trust(self, time: float) -> None:
        """The track showed its own person at that time."""
        self._last_trusted, self._weakest_link = time, (-math.inf, -math.inf)
        if self.doubt and self.doubt.latest <= time:
            self.doubt = None

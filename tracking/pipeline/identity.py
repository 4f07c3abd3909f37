"""Who a track shows: which views are embedded, and when the name is in doubt.

Embedding is the costly step, so cheaper tests of continuity decide when it is needed. A break in
the track raises a doubt, and so does a face that stops resembling its verified views. A glance
clears most doubts. The embedder clears the others, or finds that the person has changed.

Evidence crosses a break only if both sides are surely the same person. If they are just probably
the same, the track goes on, but its evidence starts anew: a later name then covers only what
came after the break.
"""

import math
from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tracking.arrays import Floats
from tracking.engines import Engine
from tracking.geometry import sizes
from tracking.identity.evidence import Evidence, View
from tracking.identity.gallery import Gallery
from tracking.pipeline.doubt import Break, Doubt
from tracking.pipeline.resemblance import Resemblance
from tracking.pipeline.sample import Sample
from tracking.results import UNKNOWN, Verdict
from tracking.views import Look

# Log odds that the person is still the same.
PROBABLY_SAME, PROBABLY_CHANGED = 2.0, -1.0
# The log likelihood ratios that keep evidence valid: across a break, and where there was none.
SURE_RATIO, UNBROKEN_RATIO = 9.0, 3.0
TELLING_QUALITY = 0.2
"""Below this a view cannot tell two people apart, and is not spent on a doubt."""
NAMED_GLANCE_EVERY_S, UNNAMED_GLANCE_EVERY_S = 0.5, 2.0
LONGEST_UNCLEAR_S = 2.0
"""How long a name lasts on glances that speak for it only weakly."""
# With no name at stake, an unclear glance at a poor view may wait this long for a better one.
LONGEST_UNNAMED_DOUBT_S = 1.0
GOOD_QUALITY = 0.5
CONDEMNING_QUALITY = 0.35
LONGEST_UNEMBEDDED_S = 20.0
# A far face that has grown by this much within this time will soon give a better view.
FAR_SIZE, NEARING_GROWTH, NEARING_S = 44.0, 1.08, 0.9
FAR_SIZE_IN_RECORDING = 80.0
"""There no one waits for the name. This holds only for a face that began below `FAR_SIZE`."""
LOOK_EVERY_S = 0.3
RETRY_S = 0.25
MOST_TRIES = 3
BETTER_VIEW = 1.35


class Handover(NamedTuple):
    """The identity that takes over a track."""

    successor: "Identity"
    probably_same: bool


class Identity:
    def __init__(self, engine: Engine, embed_on: Executor | None, far_size: float) -> None:
        self._engine, self._embed_on, self._far_size = engine, embed_on, far_size
        self._evidence = Evidence(engine.calibration)
        self._embedded_quality = 0.0
        """Of the best view in the evidence."""
        self._resemblance = Resemblance(engine.glancer)
        self._wanted = False
        self._last_look = self._last_glance = self._last_embedded = self._last_trusted = -math.inf
        self._weakest_link = (-math.inf, -math.inf)
        self._largest, self._last_grew = 0.0, -math.inf
        self._pending: tuple[list[Sample], Future[Floats]] | None = None
        self._handover: Handover | None = None
        self.best: Sample | None = None
        self.doubt: Doubt | None = None

    @property
    def suspect(self) -> bool:
        """Whether there is real cause to think that the present frame shows someone else."""
        return self.doubt is not None and (self._broken or self.doubt.tries > 0)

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
        if self._pending and (self._embedded_quality or self.doubt):
            self._pending[1].cancel()  # its answer would be about the time before this break
            self._pending = None
        if self.doubt is None or not self.suspect:
            self.doubt = Doubt(cause, now, now)
        else:
            self.doubt.latest = now
            self.doubt.cause = min(self.doubt.cause, cause, key=lambda each: each.value)

    def is_curious(self, now: float) -> bool:
        """Whether a detection at this time is worth judging."""
        settled = self._embedded_quality or self._largest < self._far_size
        rested = now - self._last_look >= LOOK_EVERY_S
        return not self._pending and (rested or self.doubt is not None or not settled)

    def observe(self, look: Look, gallery: Gallery) -> None:
        """Take a detection's view, and have it embedded if that could change anything."""
        now, named = look.frame.time, self.verdict(gallery).person_id is not None
        self._last_look = now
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
                return self._hand_over(Sample.of(look), None, probably_same=True)
            if doubt.cause is not Break.CUT and not (telling and now >= doubt.next_try):
                return
        waited = now - self._last_glance
        due = telling and waited >= (NAMED_GLANCE_EVERY_S if named else UNNAMED_GLANCE_EVERY_S)
        if self.doubt or due or self._wanted or (better and telling):
            self._examine(look, named, better)
        elif better:
            self.best = Sample.of(look)

    def collect(self, gallery: Gallery) -> Handover | None:
        """Take in a finished embedding. After a handover, this identity is of no further use."""
        if self._pending and self._pending[1].done():
            (samples, future), self._pending = self._pending, None
            *references, (sample, view) = (
                (sample, View(vector, sample.quality, sample.time))
                for sample, vector in zip(samples, future.result(), strict=True)
            )
            for reference in references:
                self._add(*reference)
            self._weigh(sample, view, gallery)
        return self._handover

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
        return size < self._far_size and look.frame.time - self._last_grew < NEARING_S

    @property
    def _prior(self) -> float:
        return (self.doubt.cause if self.doubt else Break.DRIFT).value

    @property
    def _broken(self) -> bool:
        return self.doubt is not None and self.doubt.cause is not Break.DRIFT

    def _is_sure(self, ratio: float, named: bool) -> bool:
        if self._broken:
            return ratio >= SURE_RATIO
        return ratio >= UNBROKEN_RATIO if named else self._prior + ratio >= PROBABLY_SAME

    def _examine(self, look: Look, named: bool, better: bool) -> None:
        now, glance = look.frame.time, self._resemblance.glance(look)
        self._last_glance = now
        ratio = self._resemblance.log_ratio(glance)
        stale = self._embedded_quality and now - self._last_embedded > LONGEST_UNEMBEDDED_S
        enough = not stale and not (self.doubt and self.doubt.disputed)
        cleared = enough and self._is_sure(ratio, named)
        if cleared:
            self._trust(now)
            if not (better or self._wanted):
                return
        elif enough and not (self._wanted and self._embedded_quality):
            if self._broken and not named and self._prior + ratio >= PROBABLY_SAME:
                return self._hand_over(Sample.of(look, glance), None, probably_same=True)
            if not self._wanted and self._may_wait(look, ratio, named):
                return
        sample = Sample.of(look, glance)
        if self._wanted or not cleared:
            # Without evidence so far, the embedder needs an earlier view to compare with.
            earlier = [self.best] if self.best and not (cleared or self._embedded_quality) else []
            self._embed([*earlier, replace(sample, crop=look.crop(self._engine.detector))])
        if cleared and better:
            self._add(sample, None)

    def _weigh(self, sample: Sample, view: View, gallery: Gallery) -> None:
        """Decide what an embedded view says about the track."""
        ratio = self._evidence.same_person(view) if self._embedded_quality else math.inf
        known, alone = self.verdict(gallery).person_id, Evidence.of(self._engine.calibration, view)
        own = alone.verdict(gallery).person_id if self._embedded_quality else None
        both_named = known is not None and own is not None
        if own == known if both_named else self._is_sure(ratio, known is not None):
            # Settled evidence takes only a clearly better view, or a slow change of face could
            # carry it along.
            better = view.quality > BETTER_VIEW * self._embedded_quality
            if self._wanted or (better and ratio >= UNBROKEN_RATIO):
                self._add(sample, view)
            elif ratio > 0 and sample.glance:
                self._resemblance.remember(sample.glance)
            return self._trust(sample.time)
        odds, doubt = self._prior + ratio, self.doubt or self._question_drift(sample.time)
        doubt.tries += 1
        doubt.next_try = sample.time + RETRY_S * doubt.tries
        if doubt.thumbnail is None:
            doubt.thumbnail = sample.thumbnail
        # One view can mislead: a hand, a hat or a profile looks like someone else.
        unlike = odds <= PROBABLY_CHANGED and view.quality >= CONDEMNING_QUALITY
        spent = doubt.tries >= MOST_TRIES
        if known is None and (odds >= PROBABLY_SAME or (spent and not unlike)):
            self._hand_over(sample, view, probably_same=True)
        elif own is not None or doubt.cause is Break.CUT or spent or (unlike and doubt.tries > 1):
            self._hand_over(sample, view, probably_same=False)

    def _may_wait(self, look: Look, ratio: float, named: bool) -> bool:
        """Whether an unclear glance can be left for the next one to settle."""
        now = look.frame.time
        if self.doubt is None:
            return ratio > 0 and now - self._last_trusted < LONGEST_UNCLEAR_S
        self.doubt.next_try = now + RETRY_S
        fresh = now - self.doubt.since < LONGEST_UNNAMED_DOUBT_S
        poor = look.quality < GOOD_QUALITY
        return fresh and poor and not named and self._prior + ratio > PROBABLY_CHANGED

    def _hand_over(self, sample: Sample, view: View | None, probably_same: bool) -> None:
        successor = Identity(self._engine, self._embed_on, self._far_size)
        successor._add(sample, view)
        successor._trust(sample.time)
        successor._last_glance = successor._last_embedded = sample.time
        self._handover = Handover(successor, probably_same)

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

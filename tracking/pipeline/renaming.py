"""The name of a stored track, whose rows can no longer be split."""

import math

import numpy as np

from tracking.arrays import Image
from tracking.engines import Engine
from tracking.identity.evidence import Evidence, View
from tracking.identity.gallery import Gallery
from tracking.pipeline.identity import GOOD_QUALITY, LOOK_EVERY_S, SURE_RATIO
from tracking.results import UNKNOWN, Verdict
from tracking.views import Look


class Renaming:
    def __init__(self, engine: Engine, gallery: Gallery) -> None:
        self._engine, self._gallery = engine, gallery
        self._evidence = Evidence(engine.calibration)
        self._last_look = -math.inf
        self._ends: list[tuple[Image, float]] = []
        """The crop and quality of the first good view and of the last."""

    def is_curious(self, now: float) -> bool:
        return now - self._last_look >= LOOK_EVERY_S

    def observe(self, look: Look) -> None:
        self._last_look = now = look.frame.time
        wanted = self._evidence.wants(look.quality, now, self._gallery)
        if wanted or look.quality >= GOOD_QUALITY:
            crop = look.crop(self._engine.detector)
            if wanted:
                self._evidence.add(self._view(crop, look.quality))
            if look.quality >= GOOD_QUALITY:
                self._ends = [*self._ends[:1], (crop, look.quality)]

    def verdict(self) -> Verdict:
        """While a track had no name, it may have passed to a look-alike. Then it gets none."""
        verdict = self._evidence.verdict(self._gallery)
        if verdict.person_id is None or len(self._ends) < 2:
            return verdict
        views = [self._view(*end) for end in self._ends]
        first, last = (Evidence.of(self._engine.calibration, view) for view in views)
        each_earns_it = all(
            end.verdict(self._gallery).person_id == verdict.person_id for end in (first, last)
        )
        return verdict if each_earns_it or first.same_person(views[1]) >= SURE_RATIO else UNKNOWN

    def _view(self, crop: Image, quality: float) -> View:
        return View(self._engine.embedder.embed(crop[np.newaxis])[0], quality, self._last_look)

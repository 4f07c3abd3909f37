"""Evidence for a name, accumulated along a track."""

from dataclasses import dataclass

import numpy as np

from tracking.arrays import Floats, Image
from tracking.identity.calibration import Calibration
from tracking.identity.embedder import unit
from tracking.identity.gallery import Gallery
from tracking.results import UNKNOWN, Pose, Verdict


def view_quality(size: float, pose: Pose, score: float, fit: float, patch: Image | Floats) -> float:
    """How much a view can tell, from 0 to 1, judged before it is embedded.

    `size` is the box's in pixels, `score` the detector's, `fit` the share of the face's variance
    that the face model explains, and `patch` the luma in the face's frame at 48 x 48.
    """
    turn = np.radians(min(np.hypot(pose.yaw, pose.pitch), 90))
    return float(min(size / 64, 1) * np.cos(turn) * score)


@dataclass(frozen=True, slots=True)
class View:
    vector: Floats
    quality: float


class Evidence:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._views: list[View] = []

    def add(self, view: View) -> None:
        self._views = [*self._views[-15:], view]

    def verdict(self, gallery: Gallery) -> Verdict:
        """Needs no new view when the gallery has changed."""
        if not self._views or not len(gallery):
            return UNKNOWN
        scores = gallery.vectors @ self._mean()
        if scores.max() < self._calibration.threshold:
            return UNKNOWN
        person_id = int(gallery.person_ids[scores.argmax()])
        return Verdict(person_id, gallery.names[person_id], float(scores.max()))

    def wants(self, quality: float, gallery: Gallery) -> bool:
        """Whether one more view of this quality could change the verdict."""
        if self.verdict(gallery).name or not len(gallery) or quality < 0.25:
            return False
        return not self._views or quality > 1.2 * max(view.quality for view in self._views)

    def same_person(self, view: View) -> float:
        """The log likelihood ratio that the view shows the same person as the views so far."""
        similarity = float(view.vector @ self._mean())
        return 30 * (similarity - 0.75 * self._calibration.threshold)

    def _mean(self) -> Floats:
        return unit(np.sum([view.vector * view.quality for view in self._views], axis=0))

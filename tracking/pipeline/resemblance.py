"""The cheap test of whether a track still shows the same face, by the built-in network."""

from collections import deque

import numpy as np

from tracking.arrays import Floats
from tracking.geometry import warps_from_landmarks
from tracking.identity.calibration import Calibration
from tracking.identity.evidence import Evidence, View
from tracking.identity.network import SIDE, IdentityNetwork
from tracking.views import Look

REMEMBERED_LOOKS = 24
SAME_LOOK = 0.8
"""The similarity at which a glance shows the same face with the same turn and expression."""
SAME_LOOK_RATIO = 12.0


class Resemblance:
    def __init__(self, network: IdentityNetwork) -> None:
        self._network = network
        self._anchor = Evidence(Calibration.shipped("builtin"))
        self._verified: deque[Floats] = deque(maxlen=REMEMBERED_LOOKS)

    def glance(self, look: Look) -> View:
        face = look.frame.patch(warps_from_landmarks(look.landmarks), SIDE)
        return View(self._network.glance(face), look.quality)

    def log_ratio(self, glance: View) -> float:
        """The log likelihood ratio that this is still the track's person."""
        ratio = self._anchor.same_person(glance)
        if self._verified and (np.array(self._verified) @ glance.vector).max() > SAME_LOOK:
            return max(ratio, SAME_LOOK_RATIO)
        return ratio

    def anchor(self, glance: View) -> None:
        """Take in a view that defines who the track shows."""
        self._anchor.add(glance)

    def remember(self, glance: View) -> None:
        """Take in a view that the embedder has verified. It vouches only for its near repeats,
        or one face could turn into another step by step."""
        self._verified.append(glance.vector)

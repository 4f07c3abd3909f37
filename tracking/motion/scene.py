"""What happens to the picture as a whole: a cut, a change of light, a camera that moves.

All of it is read from thumbnails about 40 pixels wide.
"""

from collections import deque

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.motion.temporal import HISTORY

# No cut changes the thumbnail by less than this, in grey levels on average.
CUT_DIFFERENCE = 3.0
PATTERN_CONTRAST = 0.08
CUT_MISMATCH = 0.4
CUT_SURPRISE = 3.0
SURE_CUT_MISMATCH = 0.65
LARGEST_JOLT = 4
CHANGE_LEVELS, CHANGE_SHARE = 5.0, 0.05
BLOCKS = (8, 6)


class CutDetector:
    """A cut is a sudden loss of local contrast patterns, which light leaves as they were."""

    def __init__(self, first: Image) -> None:
        self._previous = first
        self._pattern: Floats | None = None
        self._usual = 0.0

    def is_cut(self, thumbnail: Image) -> bool:
        previous, before = self._previous, self._pattern
        self._previous, self._pattern = thumbnail, None
        usual, self._usual = self._usual, 0.7 * self._usual
        if cv2.norm(thumbnail, previous, cv2.NORM_L1) < CUT_DIFFERENCE * thumbnail.size:
            return False
        before = _pattern(previous) if before is None else before
        self._pattern = after = _pattern(thumbnail)
        mismatch = _mismatch(before, after)
        self._usual += 0.3 * mismatch
        limit = min(max(CUT_MISMATCH, CUT_SURPRISE * usual), SURE_CUT_MISMATCH)
        return mismatch > limit and _mismatch(*_overlaid(before, after)) > limit


def _pattern(thumbnail: Image) -> Floats:
    logarithm = np.log(thumbnail + np.float32(6))
    contrast = logarithm - cv2.blur(logarithm, (5, 5))
    # Saturated, so that one dark coat does not outweigh the whole of a pale room.
    return np.asarray(np.tanh(contrast * (1 / PATTERN_CONTRAST)))


def _mismatch(before: Floats, after: Floats) -> float:
    """The share of the pattern that is lost. Someone who steps into view only adds to it."""
    # The noise on a blank wall is no pattern.
    blank = 0.01 * after.size
    weaker, stronger = sorted([float(np.vdot(before, before)), float(np.vdot(after, after))])
    return 1 - (float(np.vdot(before, after)) + blank) / (max(weaker, 0.3 * stronger) + blank)


def _overlaid(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    """The parts that agree best, which allows for a jolt of the camera."""
    reach = min(LARGEST_JOLT, min(after.shape) // 4)
    middle = after[reach : len(after) - reach, reach : after.shape[1] - reach]
    left, top = cv2.minMaxLoc(cv2.matchTemplate(before, middle, cv2.TM_CCORR))[3]
    return before[top : top + len(middle), left : left + middle.shape[1]], middle


class Changes:
    """Where the newest sample differs from the oldest. Unlike the filter, this has no lag."""

    def __init__(self, first: Image) -> None:
        self._samples = deque([first + np.float32(1)], HISTORY)
        self._changed = np.zeros_like(first)

    def feed(self, thumbnail: Image) -> float:
        """Returns how much brighter the whole picture is than the sample before."""
        newest = thumbnail + np.float32(1)
        gain = _gain(self._samples[-1], newest)
        self._samples.append(newest)
        oldest = self._samples[0]
        difference = np.abs(newest - oldest * _gain(oldest, newest))
        self._changed = (difference > CHANGE_LEVELS + CHANGE_SHARE * newest).view(np.uint8)
        return gain

    def widespread(self) -> bool:
        """Whether most of the picture changes, or nearly every part with something to see in it."""
        if np.count_nonzero(self._changed) < 0.05 * self._changed.size:
            return False
        newest = self._samples[-1]
        contrast = cv2.morphologyEx(newest, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        moving, textured = (
            cv2.resize(cells.astype(np.float32), BLOCKS, interpolation=cv2.INTER_AREA) > share
            for cells, share in ((self._changed, 0.06), (contrast > 25, 0.25))
        )
        count = np.count_nonzero(moving)
        everything_seen = np.count_nonzero(moving & textured) > 0.85 * np.count_nonzero(textured)
        return bool(count > (0.55 if everything_seen else 0.8) * moving.size)

    def regions(self) -> Floats:
        """The boxes (n, 4) of connected changes, in the thumbnail's pixels."""
        if np.count_nonzero(self._changed) < 2:
            return np.zeros((0, 4))
        joined = cv2.dilate(self._changed, np.ones((3, 3), np.uint8))
        stats = np.asarray(cv2.connectedComponentsWithStats(joined)[2][1:], float)
        # One changed pixel dilates to nine.
        return stats[stats[:, cv2.CC_STAT_AREA] > 9, :4]


def _gain(before: Floats, after: Floats) -> float:
    """The median ratio, which people who cover less than half of the picture do not move."""
    ratios = np.sort((after / before).ravel()[::3])
    return float(ratios[len(ratios) // 2])

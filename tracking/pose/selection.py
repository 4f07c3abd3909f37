"""Which frames of a track make a turning sequence, or why it has none."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from tracking.arrays import Floats
from tracking.pose.turns import YAW_STEP

FEWEST_FRAMES, MOST_FRAMES = 12, 90
SMALLEST_TURN = 45
FEWEST_STEPS = 4
"""A mean sequence needs this many different angles to have three components."""
WINDOW_FRAMES = 1801
"""A minute at 30 frames a second. Of a longer track, the part that turns furthest is used."""


class TurnError(ValueError):
    """The frames are no turning sequence. The message is for the user."""


def turning_frames(yaws: Floats) -> NDArray[np.intp]:
    """Rising indices, spread evenly over the head's angles, however long it rested anywhere."""
    if len(yaws) < FEWEST_FRAMES:
        raise TurnError(
            f"The sequence is too short: at least {FEWEST_FRAMES} frames must show the face, "
            f"and it has {len(yaws)}."
        )
    chosen = _widest_window(yaws)
    if len(chosen) > MOST_FRAMES:
        _, step, crowds = np.unique(yaws[chosen] // 5, return_inverse=True, return_counts=True)
        way = np.cumsum(1 / crowds[step])
        marks = np.linspace(way[0], way[-1], MOST_FRAMES - 2)
        ends = [yaws[chosen].argmin(), yaws[chosen].argmax()]
        chosen = chosen[np.union1d(np.searchsorted(way, marks), ends)]
    if (turn := np.ptp(yaws[chosen])) < SMALLEST_TURN:
        raise TurnError(
            f"The head turns too little: {int(turn)}° from side to side, "
            f"and at least {SMALLEST_TURN}° are needed."
        )
    if len(np.unique(np.round(yaws[chosen] / YAW_STEP))) < FEWEST_STEPS:
        raise TurnError("The head jumps between too few angles. Turn it slowly and evenly.")
    return chosen


def _widest_window(yaws: Floats) -> NDArray[np.intp]:
    if len(yaws) <= WINDOW_FRAMES:
        return np.arange(len(yaws))
    half = WINDOW_FRAMES // 2
    turns = maximum_filter1d(yaws, WINDOW_FRAMES) - minimum_filter1d(yaws, WINDOW_FRAMES)
    return np.arange(WINDOW_FRAMES) + int(turns[half:-half].argmax())

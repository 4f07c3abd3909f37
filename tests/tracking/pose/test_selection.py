import numpy as np
import pytest

from tracking.pose.selection import MOST_FRAMES, TurnError, turning_frames


@pytest.mark.parametrize(
    ("yaws", "reason"),
    [
        ([], "too short"),
        (np.linspace(-90, 90, 11), "too short: at least 12 .* has 11"),
        (np.linspace(-20, 24.9, 500), "turns too little: 44°"),
        ([-60, 60] * 20, "jumps"),
    ],
)
def test_what_is_no_turn_is_refused_with_the_reason(yaws, reason):
    with pytest.raises(TurnError, match=reason):
        turning_frames(np.float32(yaws))


@pytest.mark.parametrize("seed", range(5))
def test_the_turn_is_found_in_an_hour_of_sitting_still(seed):
    random = np.random.default_rng(seed)
    yaws = np.repeat(random.normal(0, 1, 5000), 20).astype(np.float32)
    start = [0, len(yaws) - 120, *random.integers(0, len(yaws) - 120, 3)][seed]
    yaws[start : start + 120] = 80 * np.sin(np.linspace(0, 2 * np.pi, 120))
    chosen = turning_frames(yaws)
    assert len(chosen) <= MOST_FRAMES and (np.diff(chosen) > 0).all()
    assert np.ptp(yaws[chosen]) == np.ptp(yaws)
    assert np.mean(np.abs(yaws[chosen]) > 10) > 0.6

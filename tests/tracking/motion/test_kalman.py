import array_api_strict
import numpy as np
import pytest

from tracking.motion.kalman import Kalman


@pytest.mark.parametrize("xp", [np, array_api_strict])
def test_agrees_with_the_matrix_form(xp):
    random = np.random.default_rng(0)
    kalman = Kalman.started(xp.asarray([3.0]), 2.0, 9.0)
    state, covariance = np.array([3.0, 0]), np.diag([2.0, 9])
    for seconds, agility, kept, age, variance, measured in random.uniform(
        0.05, 1, (30, 6)
    ).tolist():
        step, slow = np.array([[1, seconds], [0, 1]]), np.diag([1, kept])
        noise = agility * np.array([[seconds**3 / 3, seconds**2 / 2], [seconds**2 / 2, seconds]])
        state, covariance = slow @ step @ state, slow @ (step @ covariance @ step.T + noise) @ slow
        for row in (np.array([1, -age]), np.array([0, 1])):
            gain = covariance @ row / (row @ covariance @ row + variance)
            state = state + gain * (measured - row @ state)
            covariance = covariance - np.outer(gain, row) @ covariance
        kalman = kalman.predicted(seconds, agility, kept).corrected(measured, variance, age)
        kalman = kalman.corrected_velocity(measured, variance)

    assert [float(kalman.position[0]), float(kalman.velocity[0])] == pytest.approx(state)
    assert float(kalman.covariance[0]) == pytest.approx(covariance[0, 1])


def test_learns_a_velocity_from_irregular_steps():
    kalman, time = Kalman.started(np.zeros((2, 1)), 1.0, 1e4), 0.0
    velocities = np.array([[30.0], [-5.0]])
    for seconds in np.random.default_rng(0).uniform(0.01, 0.3, 20):
        time += seconds
        kalman = kalman.predicted(seconds, 1.0).corrected(velocities * time, 1.0)

    assert kalman.ahead(1.0) == pytest.approx(velocities * (time + 1), abs=0.05)


def test_an_infinite_variance_leaves_a_track_unmeasured():
    kalman = Kalman.started(np.zeros(2), 1.0, 1.0).corrected(np.ones(2), np.array([1, np.inf]))

    assert kalman.position.tolist() == [0.5, 0]
    assert kalman.position_variance.tolist() == [0.5, 1]


def test_tracks_are_added_and_removed():
    first, second = Kalman.started(np.array([1.0, 2]), 1, 1), Kalman.started(np.array([3.0]), 5, 1)

    kept = Kalman.joined([first, second])[np.array([False, True, True])]

    assert kept.position.tolist() == [2, 3]
    assert kept.position_variance.tolist() == [1, 5]

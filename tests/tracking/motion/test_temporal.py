import array_api_strict
import numpy as np
import pytest

from tracking.backend import CPU, Backend
from tracking.motion.temporal import TemporalFilter


def edges_of(velocity, backend=CPU, contrast=60):
    """A soft, straight edge that passes the middle of the picture at time 0."""
    down, across = np.indices((40, 60)) + 0.5
    speed = abs(velocity)
    distance = ((across - 30) * velocity.real + (down - 20) * velocity.imag) / speed

    def picture(time):
        return backend.upload(120 + contrast * np.tanh((distance - speed * time) / 1.5))

    temporal = TemporalFilter(backend, picture(-0.3), -0.3)
    for time in (-0.2, -0.1, 0, 0.1, 0.2):
        temporal.feed(picture(time), time, 1.0)
    return temporal.edges()


@pytest.mark.parametrize("contrast", [60, -60])
@pytest.mark.parametrize("velocity", [6 + 0j, -6 + 0j, 6j, -4 + 4j])
def test_crossings_lie_on_the_middle_frames_edge_and_give_its_flow(velocity, contrast):
    edges = edges_of(velocity, contrast=contrast)

    direction = np.array([velocity.real, velocity.imag]) / abs(velocity)
    assert len(edges) > 30
    assert np.abs((edges.points - (30, 20)) @ direction).max() < 1
    assert edges.age == pytest.approx(0.2)
    assert edges.flow.mean(0) == pytest.approx([velocity.real, velocity.imag], abs=2)


def test_a_fast_edge_keeps_its_place_and_direction():
    edges = edges_of(-60 + 0j)

    assert np.abs(edges.points[:, 0] - 30).max() < 1
    assert (edges.flow[:, 0] < 0).all()


def test_uses_only_the_array_api_standard():
    strict, usual = edges_of(6 + 2j, Backend(array_api_strict)), edges_of(6 + 2j)

    assert strict.points == pytest.approx(usual.points)
    assert strict.flow == pytest.approx(usual.flow, abs=1e-3)

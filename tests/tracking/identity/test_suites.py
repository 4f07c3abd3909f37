"""Floors on real people, for the names that a camera shows."""

import pytest

from benchmarks.identity import live_scores
from tests.samples import SHARED, needs_shared
from tests.tracking.pipeline.scenes import engine_named


@needs_shared
@pytest.mark.parametrize(
    ("engine", "suite", "least_named", "most_wrong"),
    [
        ("neural", "same-camera", 1.0, 0),
        ("builtin", "same-camera", 0.94, 0),
        ("subspace", "same-camera", 0.45, 0),
        ("neural", "photos", 0.96, 1),
        ("builtin", "photos", 0.4, 1),
    ],
)
def test_the_suite_keeps_its_floor(engine, suite, least_named, most_wrong):
    scores = live_scores(engine_named(engine, SHARED / "models"), SHARED / "data/suites" / suite)
    assert scores["named"] >= least_named and scores["wrong"] <= most_wrong

"""Tracking and detection on public footage must not fall below these floors."""

from benchmarks.score import score
from benchmarks.stages import measure
from tests.samples import SHARED, needs_shared
from tracking.identity.gallery import Gallery
from tracking.pipeline import Loop

pytestmark = needs_shared


def scores(engine, name):
    suite = SHARED / "data/suites" / name
    inputs = sorted(suite.glob("inputs/*"))
    return score(suite, measure(engine, Gallery.empty(engine.stamp), inputs, Loop())[0])


def test_tracking(engine):
    recall, id_recall, switches = {"neural": (0.93, 0.85, 6), "builtin": (0.85, 0.75, 15)}[
        engine.name
    ]
    measured = scores(engine, "tracking")
    assert measured["recall"] >= recall and measured["id_recall"] >= id_recall
    assert measured["switches"] <= switches and measured["rows_per_true_box"] <= 1.15


def test_detection(engine):
    recall, false = {"neural": (0.94, 4), "builtin": (0.91, 6)}[engine.name]
    measured = scores(engine, "detection")
    assert measured["recall"] >= recall and measured["false"] <= false

"""Tracks from birth to expiry."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.samples import SHARED, scene
from tests.tracking.pipeline.scenes import centre, clip, gallery_of, irregular, steady
from tests.tracking.strict import STRICT
from tracking.engines import assemble_engine
from tracking.identity.gallery import Gallery
from tracking.pipeline import Tracker, update_together


def follow(engine, frames):
    tracker = Tracker(engine, Gallery.empty(engine.stamp))
    return [tracker.update(frame) for frame in frames]


def numbers(results):
    return {face.track for result in results for face in result.faces}


def walking(time):
    return [("collins", 150 + 100 * time, 220 + 10 * np.sin(4 * time), 70 + 10 * time, 6 * time)]


@pytest.mark.parametrize("times", [steady, irregular])
def test_a_walking_face_is_followed_in_every_frame(engine, times):
    results = follow(engine, clip(times(3), walking))
    assert numbers(results) == {1}
    for result in results:
        ((_, x, y, size, _),), (face,) = walking(result.time), result.faces
        assert np.hypot(*np.subtract(centre(face), (x, y))) < 0.12 * size
    assert results[-1].faces[0].pose.roll - results[0].faces[0].pose.roll == pytest.approx(
        17, abs=5
    )
    assert any(result.bodies for result in results)


@pytest.mark.parametrize("times", [steady, irregular])
def test_birth_within_the_promised_time_and_expiry(engine, times):
    def visit(time):
        return [("hopper", 300 + 20 * time, 200, 80)] if 1.13 <= time < 2.5 else []

    results = follow(engine, clip(times(8), visit))
    seen = [result.time for result in results if result.faces]
    assert 1.13 <= seen[0] <= 1.53 and 2.3 < seen[-1] < 2.75
    (summary,) = [summary for result in results for summary in result.ended]
    assert summary.track == 1 and summary.first_seen == seen[0]
    assert summary.thumbnail.shape[2] == 3


def test_someone_who_sits_still_is_kept_at_little_cost(engine):
    calls = Counter()

    class Counting:
        def embed(self, crops):
            calls["views"] += len(crops)
            return engine.embedder.embed(crops)

    picture = scene(("hopper", 320, 220, 120))
    tracker = Tracker(replace(engine, embedder=Counting()), gallery_of(engine, "hopper"))
    results = [tracker.update(frame) for frame in clip(steady(15, 10), lambda _: picture)]
    assert all([(f.track, f.verdict.name) for f in r.faces] == [(1, "hopper")] for r in results[3:])
    assert calls["views"] <= 3


@pytest.mark.parametrize("times", [steady, irregular])
def test_a_covered_face_gives_no_rows_and_keeps_its_number(engine, times):
    def behind_a_board(time):
        picture = scene(("collins", 300 + 10 * time, 220, 90))
        if 1.5 <= time < 3:
            picture[120:320, 220:420] = 60
        return picture

    results = follow(engine, clip(times(4), behind_a_board))
    assert numbers(results) == {1}
    assert not any(result.faces for result in results if 1.8 < result.time < 3)
    assert all(result.faces for result in results if result.time > 3.4)


@pytest.mark.parametrize("times", [steady, irregular])
def test_people_who_cross_keep_their_numbers(engine, times):
    def crossing(time):
        return [("collins", 120 + 130 * time, 220, 70), ("hopper", 520 - 130 * time, 230, 80)]

    results = follow(engine, clip(times(3), crossing))
    first, last = (
        [f.track for f in sorted(r.faces, key=centre)] for r in (results[0], results[-1])
    )
    assert len(first) == 2 and last == first[::-1]


def test_a_head_that_leans_far_over_is_kept(engine):
    results = follow(
        engine, clip(steady(4), lambda t: [("collins", 320, 240, 100, -min(20 * t, 55))])
    )
    assert numbers(results) == {1} and all(result.faces for result in results)
    assert results[-1].faces[0].pose.roll - results[0].faces[0].pose.roll == pytest.approx(
        -55, abs=8
    )


def test_a_clock_that_jumps_back_or_a_new_size_starts_afresh(engine):
    face = ("hopper", 160, 120, 80)
    frames = [
        *clip([50.0, 50.1, 3.0, 3.1], lambda _: [face]),
        *clip([3.2, 3.3], lambda _: scene(face, width=320, height=240)),
    ]
    results = follow(engine, frames)
    assert [[face.track for face in result.faces] for result in results] == [
        [1],
        [1],
        [2],
        [2],
        [3],
        [3],
    ]


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (700, 3), (17, 33)])
def test_tiny_frames_have_no_faces(engine, shape):
    rng = np.random.default_rng(0)
    frames = clip(steady(2.5, 8), lambda _: rng.integers(0, 255, (*shape, 3), np.uint8))
    assert not numbers(follow(engine, frames))


def test_cameras_in_one_batch_on_another_device_match_each_alone(engine):
    strict = assemble_engine(engine.name, SHARED / "models", STRICT)
    clips = [walking, lambda time: [("hopper", 400 - 60 * time, 200, 110)]]
    gallery = gallery_of(engine, "collins", "hopper")
    on_device = Gallery(gallery.stamp, [0, 1], np.array(gallery.vectors), gallery.names, STRICT)
    trackers = [Tracker(strict, on_device) for _ in clips]

    for frames in zip(*(clip(steady(1), each) for each in clips), strict=True):
        together = update_together(list(zip(trackers, frames, strict=True)))

    for result, each, name in zip(together, clips, ["collins", "hopper"], strict=True):
        (face,), (alone,) = result.faces, follow(engine, clip(steady(1), each))[-1].faces
        np.testing.assert_allclose(face.box, alone.box, atol=2)
        assert face.verdict.name == name


def test_the_thumbnail_shows_the_whole_face_of_someone_who_walks_in(engine):
    tracker = Tracker(engine, Gallery.empty(engine.stamp))
    for frame in clip(steady(2), lambda time: [("collins", 25 + 120 * time, 220, 100)]):
        tracker.update(frame)
    (summary,) = tracker.close()
    # Beyond the frame's edge, a crop repeats one column.
    margin = summary.thumbnail[:, summary.thumbnail.shape[1] // 4 :][:, :8].astype(int)
    assert np.ptp(margin, axis=1).mean() > 2

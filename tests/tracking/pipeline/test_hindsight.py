"""In a recording, a face has rows from when it came into view."""

import numpy as np
import pytest

from tests.tracking.pipeline.scenes import clip, steady
from tracking.backend import CPU
from tracking.geometry import FACE_TEMPLATE
from tracking.pipeline.hindsight import with_hindsight
from tracking.results import UNKNOWN, Box, Face, FrameResult, Pose, Split

SIZE = 90


def place(time):
    return 200 + 120 * time


def face_at(track, time):
    landmarks = (FACE_TEMPLATE * SIZE + (place(time), 220)).astype(np.float32)
    box = Box(place(time) - SIZE / 2, 220 - SIZE / 2, SIZE, SIZE)
    return Face(track, box, landmarks, Pose(0, 0, 0), UNKNOWN)


def revised(faces_at, result_at):
    steps = ((frame, result_at(frame.time)) for frame in clip(steady(1.5, 20), faces_at))
    return list(with_hindsight(CPU, steps))


def found_at_one_second(time):
    return FrameResult(time, [face_at(1, time)] if time >= 1 else [])


def test_a_face_found_late_is_followed_back_to_its_first_frame():
    results = revised(
        lambda t: [("collins", place(t), 220, SIZE)] if t >= 0.8 else [], found_at_one_second
    )
    assert [result.time for result in results] == list(steady(1.5, 20))
    for result in results:
        assert len(result.faces) == (result.time >= 0.8)
        for face in result.faces:
            assert face.box == pytest.approx(face_at(1, result.time).box, abs=3)


def test_it_stops_where_someone_else_stood():
    results = revised(
        lambda t: [("collins" if t >= 0.9 else "hopper", place(t), 220, SIZE)], found_at_one_second
    )
    assert min(result.time for result in results if result.faces) == 0.9


def test_the_successor_of_a_split_is_not_followed_back():
    def split_after_a_gap(time):
        faces = [face_at(1 if time < 0.5 else 2, time)] if not 0.5 <= time < 1 else []
        return FrameResult(time, faces, splits=[Split(1, 2, time)] if time == 1 else [])

    results = revised(lambda t: [("collins", place(t), 220, SIZE)], split_after_a_gap)
    assert not any(result.faces for result in results if 0.5 <= result.time < 1)

"""A name goes with its person, and with no one who takes their place."""

from concurrent.futures import Executor, Future

import cv2
import numpy as np
import pytest

from tests.samples import SHARED, needs_shared, portrait, scene
from tests.tracking.pipeline.scenes import clip, gallery_of, steady
from tracking.analysis import analyze, name_again
from tracking.frames import Frame
from tracking.identity.gallery import Gallery
from tracking.pipeline import Tracker
from tracking.portraits import embed_portrait, find_portraits


def seated(name, time, seed=0):
    return scene((name, 320 + 8 * np.sin(3 * time), 230, 110), seed=seed)


def swap(first, second):
    return lambda time: seated(first if time < 1.5 else second, time)


def cut(first, second):
    return lambda time: seated(first, time) if time < 1.5 else seated(second, time, seed=5)


def gap(first, second):
    return lambda time: scene() if 1 <= time < 1.5 else swap(first, second)(time)


def names_by_time(analysis):
    return [(row["time"], analysis.tracks[row["track"]].verdict.name) for row in analysis.rows]


@pytest.mark.parametrize("change", [swap, cut, gap])
@pytest.mark.parametrize("enrolled", ["collins", "hopper"])
def test_a_name_covers_its_own_rows_only(engine, change, enrolled):
    frames = clip(steady(3), change("collins", "hopper"))
    analysis = analyze(engine, gallery_of(engine, enrolled), frames)
    assert len(analysis.tracks) == 2
    for time, name in names_by_time(analysis):
        shown = "collins" if time < 1.5 else "hopper"
        assert name == (enrolled if shown == enrolled else "")


@pytest.mark.parametrize("change", [cut, gap])
def test_the_same_face_is_verified_and_keeps_its_track(engine, change):
    frames = clip(steady(3), change("collins", "collins"))
    assert list(analyze(engine, Gallery.empty(engine.stamp), frames).tracks) == [1]


@pytest.mark.parametrize("change", [swap, cut])
def test_a_track_ends_with_its_person_even_if_no_one_is_enrolled(engine, change):
    rows = analyze(
        engine, Gallery.empty(engine.stamp), clip(steady(3), change("collins", "hopper"))
    ).rows
    assert not set(rows["track"][rows["time"] < 1.5]) & set(rows["track"][rows["time"] >= 1.5])


def test_a_slow_dissolve_takes_the_name_away_within_a_second(engine):
    def dissolve(time):
        share = float(np.clip((time - 1) / 2, 0, 1))
        return cv2.addWeighted(seated("collins", time), 1 - share, seated("hopper", time), share, 0)

    tracker = Tracker(engine, gallery_of(engine, "collins"))
    results = [tracker.update(frame) for frame in clip(steady(5), dissolve)]
    named = [r.time for r in results if any(face.verdict.name for face in r.faces)]
    assert named[0] < 0.5 and named[-1] < 3.5


class Slow(Executor):
    """Finishes its work only when told to."""

    def __init__(self):
        self.waiting = []

    def submit(self, function, *arguments):
        self.waiting.append((Future(), function, arguments))
        return self.waiting[-1][0]

    def catch_up(self):
        while self.waiting:
            future, function, arguments = self.waiting.pop()
            if future.set_running_or_notify_cancel():
                future.set_result(function(*arguments))


def test_no_wrong_name_shows_while_the_embedder_lags(engine):
    executor = Slow()
    tracker = Tracker(engine, gallery_of(engine, "collins", "hopper"), executor)
    shown = []
    for index, frame in enumerate(clip(steady(3), swap("collins", "hopper"))):
        shown += [(frame.time >= 1.5, face.verdict.name) for face in tracker.update(frame).faces]
        if index % 4 == 0:
            executor.catch_up()
    assert {each for each in shown if each[1]} == {(False, "collins"), (True, "hopper")}


def test_a_camera_with_one_frame_a_second_gets_the_right_names(engine):
    executor, shown = Slow(), []
    tracker = Tracker(engine, gallery_of(engine, "collins", "hopper"), executor)
    for frame in clip(steady(8, 1), lambda t: seated("collins" if t < 4 else "hopper", t)):
        shown += [face.verdict.name for face in tracker.update(frame).faces]
        executor.catch_up()
    assert shown[1:5] == ["collins", "collins", "collins", ""] and shown[6:] == ["hopper", "hopper"]


def test_one_person_is_not_named_on_two_faces(engine):
    def twice(_):
        return [("hopper", 180, 220, 110), ("hopper", 460, 220, 100)]

    gallery = gallery_of(engine, "hopper")
    tracker = Tracker(engine, gallery)
    for frame in clip(steady(1), twice):
        live = [face.verdict.name for face in tracker.update(frame).faces]
        assert live.count("hopper") <= 1
    assert sorted(live) == ["", "hopper"]
    tracks = analyze(engine, gallery, clip(steady(1), twice)).tracks.values()
    assert sorted(track.verdict.name for track in tracks) == ["", "hopper"]


def test_a_running_track_learns_and_forgets_a_person(engine):
    nobody = Gallery.empty(engine.stamp)
    tracker, frames = Tracker(engine, nobody), clip(steady(9), lambda t: seated("hopper", t))

    def name_after(count):
        return [tracker.update(next(frames)) for _ in range(count)][-1].faces[0].verdict.name

    assert name_after(15) == ""
    tracker.gallery = gallery_of(engine, "hopper")
    assert name_after(8) == "hopper"
    assert name_after(3) == tracker.inspect(1).verdicts[-1][1].name == "hopper"
    tracker.gallery = nobody
    assert name_after(1) == ""
    assert not any(verdict.name for _, verdict in tracker.inspect(1).verdicts)
    assert [summary.verdict.name for summary in tracker.close()] == [""]


def test_a_gallery_of_another_model_is_refused(engine):
    with pytest.raises(ValueError, match="does not fit"):
        Tracker(engine, Gallery.empty("other-model"))


def test_naming_again_needs_only_the_stored_rows(engine):
    def frames():
        return clip(
            steady(1), lambda t: [("collins", 180, 220, 100), ("hopper", 460 + t, 220, 110)]
        )

    analysis = analyze(engine, Gallery.empty(engine.stamp), frames())
    verdicts = name_again(engine, gallery_of(engine, "hopper"), frames(), analysis.chunks)
    rows = analysis.rows
    assert {(row["box"][0] > 320, verdicts[row["track"]].name) for row in rows} == {
        (False, ""),
        (True, "hopper"),
    }


@pytest.mark.parametrize("enrolled", ["collins", "hopper"])
def test_naming_again_gives_no_name_to_a_track_that_holds_two_people(engine, enrolled):
    def frames(picture_at):
        return clip(steady(3), picture_at)

    one_track = analyze(engine, Gallery.empty(engine.stamp), frames(swap("collins", "collins")))
    gallery, mixed = gallery_of(engine, enrolled), frames(swap("collins", "hopper"))
    assert [v.name for v in name_again(engine, gallery, mixed, one_track.chunks).values()] == [""]


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_photo_is_named_whichever_way_it_lies(engine, quarter_turns):
    photo = Frame.from_bgr(np.ascontiguousarray(np.rot90(portrait("hopper"), quarter_turns)))
    analysis = analyze(engine, gallery_of(engine, "collins", "hopper"), [photo])
    assert names_by_time(analysis) == [(0, "hopper")]


@needs_shared
@pytest.mark.parametrize("enrolled_first", [True, False])
def test_a_name_does_not_cross_to_the_next_sitter_in_one_studio(engine, enrolled_first):
    """Same light, same wall, same place in the frame: only the face changes."""
    london = SHARED / "data/faces/london"
    photos, sittings = (
        [cv2.imread(str(path)) for path in sorted((london / view).glob("*.jpg"))[:7]]
        for view in ("neutral_front", "smiling_front")
    )
    for index, photo in enumerate(photos[:-1]):
        vector = embed_portrait(engine, photo, find_portraits(engine, photo).faces[0].box)
        gallery = Gallery(engine.stamp, [0], vector[None], {0: "sitter"})
        frames = [
            Frame.from_bgr(sittings[index + ((time < 1) != enrolled_first)], time)
            for time in steady(2, 10)
        ]
        for time, name in names_by_time(analyze(engine, gallery, frames)):
            assert bool(name) == ((time < 1) == enrolled_first)

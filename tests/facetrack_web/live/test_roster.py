"""Which tracker gets a camera."""

from collections import Counter

from facetrack_web.live.relay.roster import SETTLING_BEATS, SILENT_BEATS, Roster


def status(address, cameras=(), busy=0.0, state="running"):
    loads = [{"id": camera} for camera in cameras]
    return {"address": address, "name": address, "state": state, "busy": busy, "cameras": loads}


def listen(roster, beats, *statuses):
    for _ in range(beats):
        for each in statuses:
            roster.hear(each)
        roster.beat()
    return roster


def settled(*statuses):
    return listen(Roster(expects_several=True), SETTLING_BEATS, *statuses)


def place(roster, cameras):
    placed = []
    for camera in cameras:
        placed.append((camera, roster.choose(camera, placed)))
    return Counter(address for _, address in placed)


def test_cameras_that_come_at_once_are_spread_before_any_tracker_reports_them():
    assert place(settled(status("a"), status("b"), status("c")), range(9)) == dict.fromkeys(
        "abc", 3
    )
    roster = settled(status("a", [100, 101], busy=0.2), status("b", [102, 103], busy=0.3))
    assert set(place(roster, range(20)).values()) <= {9, 10, 11}


def test_a_fast_tracker_gets_a_camera_before_a_slow_one_with_fewer():
    assert settled(status("slow", [1], 0.6), status("fast", [2, 3, 4], 0.1)).choose(9, []) == "fast"


def test_a_camera_stays_with_its_tracker_unless_that_is_leaving():
    assert settled(status("a", [1, 2], 0.9), status("b")).choose(1, []) == "a"
    assert settled(status("a", [1], state="draining"), status("b", [2], 0.9)).choose(1, []) == "b"


def test_the_first_tracker_to_be_heard_is_not_given_everything():
    assert listen(Roster(expects_several=True), 1, status("a")).choose(1, []) is None
    assert listen(Roster(expects_several=False), 1, status("a")).choose(1, []) == "a"


def test_a_silent_tracker_is_first_avoided_and_then_forgotten():
    loaded = status("b", [1, 2], 0.8)
    roster = listen(settled(status("a"), loaded), SILENT_BEATS // 2, loaded)
    assert roster.is_running("a")
    assert roster.choose(3, []) == "b"
    assert not listen(roster, SILENT_BEATS // 2, loaded).is_running("a")

"""Trackers that join, leave and die, and a second web process, all as real processes."""

import signal
from contextlib import ExitStack, closing

import psutil
import pytest

from tests.facetrack_web.live.streaming import (
    closing_of,
    jpeg_of,
    names,
    placement,
    receive,
    sightings,
    streaming,
)
from tests.harness.product import Product
from tests.harness.system import PATIENCE, wait_until


@pytest.fixture
def add_tracker(cluster):
    """Afterwards the cluster has one tracker again."""
    trackers = [cluster.tracker]

    def add(wait=wait_until):
        trackers.append(cluster.spawn("tracker"))
        wait(lambda *_: trackers[-1].pid in placement(cluster))
        return trackers[-1]

    wait_until(lambda: set(placement(cluster)) == {cluster.tracker.pid}, "the first tracker")
    yield add
    running = [tracker for tracker in trackers if tracker.poll() is None]
    cluster.tracker = running.pop() if running else cluster.spawn("tracker")
    for tracker in running:
        tracker.stop()


def test_cameras_are_spread_and_outlive_a_leaving_and_a_killed_tracker(cluster, add_tracker):
    door, yard = cluster.add_camera("Door"), cluster.add_camera("Yard")
    face, first = jpeg_of("collins"), cluster.tracker

    def show_until(condition):
        def step():
            answers = [source.show(face) for source in sources]
            return condition([names(answer) for answer in answers])

        wait_until(step, interval=0.03)

    def presence(camera):
        return [(each["name"], each["present"]) for each in sightings(cluster, camera_id=camera)]

    with streaming(cluster, door) as at_door, ExitStack() as stack:
        sources = [at_door]
        second = add_tracker(show_until)
        sources.append(stack.enter_context(streaming(cluster, yard)))
        show_until(lambda _: placement(cluster) == {first.pid: {door}, second.pid: {yard}})

        cluster.enroll("Eileen", "collins")
        show_until(lambda answers: answers == [["Eileen"]] * 2)
        show_until(lambda _: presence(door)[:1] == presence(yard)[:1] == [("Eileen", True)])

        # `show` fails if any frame goes unanswered, so neither change loses one.
        second.terminate()
        show_until(lambda _: placement(cluster) == {first.pid: {door, yard}})
        assert second.wait(PATIENCE) == 0
        show_until(lambda _: presence(yard)[:2] == [("Eileen", True), ("Eileen", False)])

        third = add_tracker(show_until)
        assert placement(cluster) == {first.pid: {door, yard}, third.pid: set()}
        (running,) = sightings(cluster, camera_id=door, present=True)
        first.kill()
        show_until(lambda _: placement(cluster) == {third.pid: {door, yard}})
        show_until(lambda _: presence(door)[:2] == [("Eileen", True), ("Eileen", False)])
        closed = sightings(cluster, camera_id=door)[1]
        assert closed["id"] == running["id"]
        assert cluster.api.get(closed["thumbnail"]).content.startswith(b"\xff\xd8")
    assert not any("Traceback" in tracker.log for tracker in (second, third))


def test_without_a_tracker_a_camera_is_told_and_its_sighting_closes(cluster, add_tracker):
    """A frozen process stands for a machine that has lost its network."""
    camera, face = cluster.add_camera(), jpeg_of("hopper")
    with streaming(cluster, camera) as source:
        source.show_until(face, lambda _: sightings(cluster, camera_id=camera, present=True))
        cluster.tracker.send_signal(signal.SIGSTOP)
        try:
            source.send(face)
            assert receive(source.socket)["error"] == "no_tracker"
            assert placement(cluster) == {}
            wait_until(lambda: not sightings(cluster, camera_id=camera, present=True))
            assert sightings(cluster, camera_id=camera)
        finally:
            cluster.tracker.send_signal(signal.SIGCONT)
        assert source.answer()["faces"]
        source.show_until(face, lambda _: sightings(cluster, camera_id=camera, present=True))


def test_a_second_web_process_sees_and_takes_over_the_camera_of_the_first(cluster, tmp_path):
    camera, face = cluster.add_camera(), jpeg_of("collins")
    other = Product(tmp_path, **cluster.environment)
    other.token = cluster.token

    def is_seen(_):
        try:
            return viewer.recv(0).endswith(face)
        except TimeoutError:
            return False

    with closing(other), streaming(cluster, camera) as older:
        with other.start().socket(f"/ws/cameras/{camera}/view/") as viewer:
            viewer.send("{}")
            older.show_until(face, is_seen)
        with streaming(other, camera) as newer:
            assert closing_of(older.socket).code == 4409
            assert newer.show(face)["faces"]


def test_a_sighting_that_ends_while_the_database_is_down_is_stored_later(cluster, postgres):
    person, camera = cluster.enroll("Eileen", "collins"), cluster.add_camera()
    with streaming(cluster, camera) as source:
        source.show_until(jpeg_of("collins"), lambda answer: names(answer) == ["Eileen"])
        source.show_until(jpeg_of(None), lambda _: not sightings(cluster, present=True))
        before = len(sightings(cluster, person_id=person))
        postgres.stop()
        try:
            source.time += 60
            source.show_until(jpeg_of("collins"), lambda answer: names(answer) == ["Eileen"])
            source.time += 60
            source.show_until(jpeg_of(None), lambda _: "sightings fails" in cluster.tracker.log)
        finally:
            postgres.start()
        wait_until(lambda: len(sightings(cluster, person_id=person)) > max(before, 1))


def test_a_thousand_connects_leave_no_memory_thread_or_file_behind(product):
    camera, face = product.add_camera(), jpeg_of("collins", 160, 120)
    server = psutil.Process(product.server.pid)

    def connect(rounds):
        for index in range(rounds):
            with streaming(product, camera) as source:
                # Some leave with a frame under way, and some before sending any.
                [source.show, source.send, len, len, len][index % 5](face)
            with product.socket(f"/ws/cameras/{camera}/view/" if index % 2 else "/ws/events/"):
                pass
        wait_until(lambda: not any(placement(product).values()))

    connect(50)
    memory, threads, files = server.memory_info().rss, server.num_threads(), server.num_fds()
    connect(500)
    # The pool that checks logins may not have started all of its threads by then.
    wait_until(lambda: server.num_threads() <= threads + 3 and server.num_fds() <= files + 3)
    assert server.memory_info().rss < memory + 10e6

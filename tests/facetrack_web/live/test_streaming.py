"""The camera socket, against the really started product."""

import json
import math

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from facetrack_web.live.protocol import unpack_view
from tests.facetrack_web.live.streaming import (
    closing_of,
    frame,
    jpeg_of,
    names,
    receive,
    sightings,
    streaming,
)
from tests.harness.system import PATIENCE, wait_until

FIELDS = {"track", "x", "y", "w", "h", "yaw", "pitch", "roll", "name", "confidence", "person_id"}


def test_a_running_camera_learns_a_person_and_forgets_them(either_mode):
    # At a size that no other test uses, so that no other sighting has the same thumbnail.
    product, face = either_mode, jpeg_of("collins", 640, 450)
    camera = product.add_camera("Door")
    with streaming(product, camera) as source:
        answer = source.show(face)
        assert set(answer) == {"time", "faces"}
        (found,) = answer["faces"]
        assert set(found) == FIELDS
        assert (found["name"], found["person_id"]) == ("", None)
        assert found["x"] < 320 < found["x"] + found["w"]

        person = product.enroll("Eileen Collins", "collins")
        answer = source.show_until(face, lambda answer: names(answer) == ["Eileen Collins"])
        assert answer["faces"][0]["person_id"] == person
        source.show_until(face, lambda _: sightings(product, person_id=person))
        (sighting,) = sightings(product, camera_id=camera)
        assert (sighting["name"], sighting["camera_name"]) == ("Eileen Collins", "Door")
        assert sighting["present"]
        thumbnail = product.api.get(sighting["thumbnail"]).content
        assert thumbnail.startswith(b"\xff\xd8")

        product.api.delete(f"/api/people/{person}").raise_for_status()
        source.show_until(face, lambda answer: names(answer) == [""])

    # Another camera's later sighting shows that the first one's end has been dealt with.
    with streaming(product, later := product.add_camera()) as source:
        source.show(jpeg_of("hopper"))
    wait_until(lambda: sightings(product, camera_id=later))
    assert not sightings(product, camera_id=camera)
    stored = [path.read_bytes() for path in product.data.rglob("*") if path.is_file()]
    assert not any(thumbnail in content or face[-200:] in content for content in stored)


def test_the_newest_frame_of_a_flood_wins(either_mode):
    face = jpeg_of("collins")
    with streaming(either_mode, either_mode.add_camera()) as source:
        source.show(face)
        for time in range(1, 401):
            source.socket.send(frame(2000 + time / 100, face))
        answered = [receive(source.socket)["time"]]
        while answered[-1] != 2004:
            answered.append(receive(source.socket)["time"])
    assert answered == sorted(set(answered))
    assert len(answered) < 300


def test_bad_frames_do_not_stop_a_camera_or_touch_another(either_mode):
    product, face = either_mode, jpeg_of("collins")
    cameras = product.add_camera(), product.add_camera()
    with streaming(product, cameras[0]) as troubled, streaming(product, cameras[1]) as calm:
        track = calm.show(face)["faces"][0]["track"]

        def both_go_on(jpeg=face):
            assert len(troubled.show(jpeg)["faces"]) == 1
            assert [found["track"] for found in calm.show(face)["faces"]] == [track]

        both_go_on()
        for message in (b"", "text", frame(1, b""), frame(1, face[:300]), frame(math.nan, face)):
            troubled.socket.send(message)
            refusal = receive(troubled.socket)
            assert (refusal["error"], refusal["faces"]) == ("bad_frame", [])
            both_go_on()
        both_go_on(jpeg_of("collins", 320, 240))
        both_go_on()
        for troubled.time in (5.0, 1e12, -1e300, 0.0):
            both_go_on()


def test_frames_past_the_limits_are_refused_with_the_cause(product):
    face = jpeg_of("collins")
    size_at = face.index(b"\xff\xc0") + 5
    vast = face[:size_at] + (30_000).to_bytes(2) * 2 + face[size_at + 4 :]
    with streaming(product, product.add_camera()) as source:
        assert "too large: 30000 × 30000 pixels" in source.show(vast)["detail"]
        assert source.show(face)["faces"]
        # The server closes at the message's header, so the client may see a reset and not the code.
        with pytest.raises(ConnectionClosed):
            source.show(bytes(5 * 2**20))


def test_a_newer_source_takes_over_and_the_older_is_told(either_mode):
    product, camera = either_mode, either_mode.add_camera()
    with streaming(product, camera) as older:
        older.show(jpeg_of("collins"))
        with streaming(product, camera) as newer:
            closing = closing_of(older.socket)
            assert (closing.code, "taken over" in closing.reason) == (4409, True)
            assert newer.show(jpeg_of("hopper"))["faces"]


def test_removing_a_camera_ends_its_stream_and_keeps_its_sightings(product):
    camera = product.add_camera()
    with streaming(product, camera) as source:
        source.show_until(jpeg_of("hopper"), lambda _: sightings(product, camera_id=camera))
        (sighting,) = sightings(product, camera_id=camera)
        product.api.delete(f"/api/cameras/{camera}").raise_for_status()
        assert closing_of(source.socket).code == 4404
    address = f"/api/sightings/{sighting['id']}"
    wait_until(lambda: not product.api.get(address).json()["present"])
    assert product.api.get(address).json()["camera_id"] is None
    with pytest.raises(InvalidStatus):
        product.socket(f"/ws/cameras/{camera}/")


def test_a_paired_device_streams_without_learning_names_until_it_is_revoked(product):
    person = product.enroll("Eileen Collins", "collins")
    camera, other = product.add_camera(), product.add_camera()
    link = product.api.post(f"/api/cameras/{camera}/pairing").json()["url"]
    device = product.client(follow_redirects=True)
    assert device.get(link).url.path == f"/cameras/{camera}/device/"
    cookie = "; ".join(f"{name}={value}" for name, value in device.cookies.items())
    as_device = {"additional_headers": {"Cookie": cookie}, "origin": product.url}

    assert device.get("/api/sightings").status_code == 401
    for path in (f"/ws/cameras/{other}/", f"/ws/cameras/{camera}/view/", "/ws/events/"):
        with pytest.raises(InvalidStatus):
            product.socket(path, **as_device)
    with streaming(product, camera, **as_device) as source:
        source.show_until(jpeg_of("collins"), lambda _: sightings(product, person_id=person))
        (face,) = source.show(jpeg_of("collins"))["faces"]
        assert (face["name"], face["person_id"], face["confidence"]) == ("", None, 0)
        product.api.delete(f"/api/cameras/{camera}/pairing").raise_for_status()
        assert closing_of(source.socket).code == 4401
    assert device.get(link).status_code == 404


def test_events_tell_of_an_arrival_a_name_and_a_departure(either_mode):
    product, face = either_mode, jpeg_of("hopper")
    camera, told = product.add_camera(), []

    def hears(kind):
        while kind not in [event["type"] for event in told]:
            try:
                event = json.loads(events.recv(0))
            except TimeoutError:
                return False
            if event.get("sighting", {}).get("camera_id") == camera:
                told.append(event)
        return True

    with product.socket("/ws/events/") as events, streaming(product, camera) as source:
        assert receive(events)["type"] == "status"
        source.show_until(face, lambda _: hears("arrival"))
        product.enroll("Grace Hopper", "hopper")
        source.show_until(face, lambda _: hears("update"))
        source.show_until(jpeg_of(None), lambda _: hears("departure"))
    assert [(e["type"], e["sighting"]["name"], e["sighting"]["present"]) for e in told] == [
        ("arrival", "", True),
        ("update", "Grace Hopper", True),
        ("departure", "Grace Hopper", False),
    ]
    assert len({event["sighting"]["id"] for event in told}) == 1


def test_a_viewer_gets_one_recent_picture_for_each_request(either_mode):
    product, face = either_mode, jpeg_of("collins")
    camera = product.add_camera()

    def look(wishes):
        viewer.send(json.dumps(wishes))

        def picture():
            source.show(face)
            try:
                return viewer.recv(0.05)
            except TimeoutError:
                return None

        return unpack_view(wait_until(picture, interval=0))

    with (
        streaming(product, camera) as source,
        product.socket(f"/ws/cameras/{camera}/view/") as viewer,
    ):
        header, jpeg = look({})
        assert (jpeg, header["width"], header["height"]) == (face, 640, 480)
        assert set(header["faces"][0]) == FIELDS

        for _ in range(30):
            source.show(face)
        with pytest.raises(TimeoutError):
            viewer.recv(0.1)

        track = header["faces"][0]["track"]
        details = wait_until(lambda: look({"track": track, "motion": True})[0].get("details"))
        detail = details[str(track)]
        assert set(detail["pictures"]) == {"rectified", "reconstruction", "lighting", "identity"}
        assert len(detail["evidence"]) == len(detail["poses"]) > 1

        viewer.send("nonsense")
        assert closing_of(viewer).code == 4400


def test_metrics_count_frames_and_tracks(product):
    def metric(name):
        lines = product.api.get("/metrics", timeout=PATIENCE).text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"{name}{{"))

    with streaming(product, product.add_camera()) as source:
        before = metric("facetrack_frames_total")
        source.show_until(jpeg_of("collins"), lambda _: metric("facetrack_tracks") == 1)
        assert metric("facetrack_frames_total") > before
        assert metric("facetrack_frame_delay_seconds_count") > before
        assert metric("facetrack_frame_delay_seconds_sum") > 0

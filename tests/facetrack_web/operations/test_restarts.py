"""Redis or PostgreSQL goes away and comes back. No process of the product is restarted."""

import json
from contextlib import ExitStack
from socket import create_connection

import pytest

from tests.facetrack_web.live.streaming import jpeg_of, names, sightings, streaming
from tests.harness.contents import analyzed_video
from tests.harness.system import PATIENCE, wait_until


def answered_with(source, portrait, name):
    """Frames may go unanswered during an outage, so this does not wait for each one."""
    source.send(jpeg_of(portrait))
    try:
        return names(json.loads(source.socket.recv(1))) == [name]
    except TimeoutError:
        return False


@pytest.mark.parametrize("part", ["redis", "database"])
def test_everything_recovers_by_itself(cluster, postgres, part):
    server = cluster.redis if part == "redis" else postgres
    camera = cluster.add_camera()
    with streaming(cluster, camera) as source:
        source.show(jpeg_of("hopper"))
        workers = cluster.worker.children()
        server.stop()
        try:
            readiness = cluster.api.get("/readyz")
            assert (readiness.status_code, readiness.json()[part]) == (503, False)
            assert cluster.api.get("/healthz").status_code == 200
            assert cluster.api.get("/api/people").status_code == (200 if part == "redis" else 503)
            # Also lasts long enough for every process to run into the outage.
            assert part in cluster.run("health", check=False).stderr
            source.send(jpeg_of("hopper"))
        finally:
            server.start()

        assert cluster.api.get("/readyz").status_code == 200
        person = cluster.enroll("Eileen Collins", "collins")
        wait_until(lambda: answered_with(source, "collins", "Eileen Collins"), "her name")
        wait_until(lambda: sightings(cluster, person_id=person), "her sighting")
    assert "Collins" in cluster.api.get(f"/api/videos/{analyzed_video(cluster)}/faces.csv").text
    assert cluster.worker.children() == workers
    assert "Collins" not in cluster.log


def test_a_burst_of_requests_does_not_use_up_postgresql(cluster):
    """Over HTTP/2, a few pages of thumbnails ask at once for more than its 100 connections."""
    request = f"GET /api/people HTTP/1.0\r\nAuthorization: Bearer {cluster.token}\r\n"
    with ExitStack() as stack:
        address = "127.0.0.1", cluster.port
        clients = [stack.enter_context(create_connection(address, PATIENCE)) for _ in range(150)]
        for text in (request, "Host: localhost\r\n\r\n"):
            for client in clients:
                client.sendall(text.encode())
        assert {client.recv(12) for client in clients} == {b"HTTP/1.1 200"}

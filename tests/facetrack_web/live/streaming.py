"""A camera client, written from the documented protocol alone."""

import json
import struct
import threading
from contextlib import contextmanager
from functools import cache

import cv2
import pytest
from websockets.exceptions import ConnectionClosed

from tests.harness.system import PATIENCE, wait_until
from tests.samples import scene

FRAME_SECONDS = 1 / 15


@cache
def jpeg_of(name=None, width=640, height=480):
    faces = [(name, width / 2, height / 2, 0.35 * height)] if name else []
    return cv2.imencode(".jpg", scene(*faces, width=width, height=height))[1].tobytes()


def frame(time, jpeg):
    return struct.pack("<d", time) + jpeg


def receive(socket):
    return json.loads(socket.recv(PATIENCE))


def closing_of(socket):
    """Read until the server closes the socket, and return its code and reason."""
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(PATIENCE)
    return closed.value.rcvd


def names(answer):
    return [face["name"] for face in answer["faces"]]


def sightings(product, **filters):
    return product.api.get("/api/sightings", params=filters).raise_for_status().json()["items"]


def placement(product):
    """The cameras of each tracker, by the tracker's process id."""
    return {
        int(tracker["name"].rpartition(":")[2]): {camera["id"] for camera in tracker["cameras"]}
        for tracker in product.api.get("/api/trackers").json()["items"]
    }


class Source:
    """Sends a frame after the last one's answer, on a clock that ignores the machine's load."""

    def __init__(self, socket):
        self.socket = socket
        self.time = 1000.0

    def send(self, jpeg):
        self.time += FRAME_SECONDS
        self.socket.send(frame(self.time, jpeg))

    def show(self, jpeg):
        self.send(jpeg)
        return self.answer()

    def answer(self):
        while (answer := receive(self.socket)).get("error") == "no_tracker":
            pass
        assert answer["time"] == self.time
        return answer

    def show_until(self, jpeg, condition):
        """The first answer for which `condition(answer)` holds."""

        def step():
            answer = self.show(jpeg)
            return answer if condition(answer) else None

        return wait_until(step, "the right answer", interval=0.03)


@contextmanager
def streaming(product, camera, **options):
    with product.socket(f"/ws/cameras/{camera}/", **options) as socket:
        yield Source(socket)


@contextmanager
def showing(product, camera, jpeg):
    """Streams in the background."""
    done = threading.Event()

    def keep_showing(source):
        while not done.wait(FRAME_SECONDS):
            source.show(jpeg)

    with streaming(product, camera) as source:
        thread = threading.Thread(target=keep_showing, args=[source])
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

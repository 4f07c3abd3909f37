"""Clips and shortcuts for the tests of uploaded videos."""

import csv
import io
from functools import cache

from tests.harness.system import wait_until
from tests.samples import backdrop
from tests.variants import HEIGHT, WIDTH, encode, pictures

FINISHED = ("done", "failed", "cancelled")


@cache
def meeting(container="mp4", codec="libx264"):
    """Two seconds: Collins alone for 20 frames, no one for 10, and then Collins and Hopper."""
    empty = [backdrop(WIDTH, HEIGHT)] * 10
    frames = [*pictures(20), *empty, *pictures(20, ("collins", "hopper"))]
    return encode(frames, container, codec, sound=0 if container == "webm" else 2)


@cache
def _loop():
    return encode(pictures(40), "mpegts")


def long_clip(frames):
    """Collins in every frame. Transport streams can be joined end to end."""
    return _loop() * (frames // 40)


def upload(product, content, name="clip.mp4"):
    """The new video's path in the API."""
    answer = product.api.post("/api/videos", files={"file": (name, content)})
    assert answer.status_code == 200, answer.text
    return f"/api/videos/{answer.json()['id']}"


def wait_for(product, path, condition):
    def reached():
        answer = product.api.get(path).raise_for_status().json()
        return condition(answer) and answer

    return wait_until(reached, f"a change of {path}")


def finished(product, path):
    return wait_for(product, path, lambda video: video["status"] in FINISHED)


def analyzed(product, content, name="clip.mp4"):
    path = upload(product, content, name)
    assert finished(product, path)["status"] == "done"
    return path


def under_way(product, path):
    wait_for(product, path, lambda video: video["status"] == "running" and video["progress"] > 0)


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def stored_videos(data_folder):
    return sorted((data_folder / "files/videos").glob("*"))

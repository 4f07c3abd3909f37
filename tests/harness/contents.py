"""Fills a running product with one of each thing that it stores."""

import io
from functools import cache

import av

from tests.facetrack_web.live.streaming import jpeg_of, names, sightings, streaming
from tests.harness.browser import swaying
from tests.harness.system import wait_until

NAME = "Eileen Çollins"


@cache
def short_video():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=15, width=640, height=480, bit_rate=4_000_000)
        for frame in swaying("collins", frames=10):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
        container.mux(stream.encode())
    return file.getvalue()


def analyzed_video(product):
    upload = product.api.post("/api/videos", files={"file": ("clip.mp4", short_video())})
    path = f"/api/videos/{upload.raise_for_status().json()['id']}"
    wait_until(lambda: product.api.get(path).json()["status"] == "done", "the video's results")
    return upload.json()["id"]


def fill(product):
    """Enroll `NAME`, and have a camera and a video name her. Returns the ids."""
    person = product.enroll(NAME, "collins")
    camera = product.add_camera()
    with streaming(product, camera) as source:
        source.show_until(jpeg_of("collins"), lambda answer: names(answer) == [NAME])
    wait_until(lambda: not sightings(product, camera_id=camera, present=True), "her to leave")
    sighting = wait_until(lambda: sightings(product, person_id=person), "her sighting")[0]
    return {
        "person_id": person,
        "photo_id": product.api.get(f"/api/people/{person}").json()["photos"][0]["id"],
        "camera_id": camera,
        "sighting_id": sighting["id"],
        "video_id": analyzed_video(product),
    }

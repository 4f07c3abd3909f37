"""People in the really started product, with its trackers and Celery workers."""

import csv
import io
import json
import struct
import time
import zipfile

import numpy as np

from tests.enrollment.uploads import files_holding, jpeg, write_files
from tests.harness.system import wait_until
from tests.samples import PORTRAITS, scene

FRAME = jpeg(scene(("collins", 320, 240, 170)))


def names_seen(socket):
    socket.send(struct.pack("<d", time.monotonic()) + FRAME)
    while "faces" not in (answer := json.loads(socket.recv(60))):
        pass
    return [face["name"] for face in answer["faces"]]


def names_in_results(product, video):
    text = product.api.get(f"/api/videos/{video}/faces.csv").text
    return {row["name"] for row in csv.DictReader(io.StringIO(text))}


def test_a_running_camera_follows_enrolling_renaming_and_erasing(either_mode):
    product = either_mode
    with product.socket(f"/ws/cameras/{product.add_camera()}/") as socket:
        wait_until(lambda: names_seen(socket) == [""], "an unknown face")
        path = f"/api/people/{product.enroll('Eileen', 'collins')}"
        wait_until(lambda: names_seen(socket) == ["Eileen"], "the new name")
        product.api.patch(path, json={"name": "Commander"}).raise_for_status()
        wait_until(lambda: names_seen(socket) == ["Commander"], "the changed name")
        product.api.delete(path).raise_for_status()
        wait_until(lambda: names_seen(socket) == [""], "the name to be forgotten")


def test_after_erasure_no_file_holds_the_name_a_vector_or_a_picture(product):
    for _ in range(2):
        product.run("demo")
    operator = product.session("operator")
    assert operator.get("/api/people").json()["count"] == 2
    [video] = operator.get("/api/videos").json()["items"]
    status = f"/api/videos/{video['id']}"
    wait_until(lambda: operator.get(status).json()["status"] == "done", "the sample clip")
    assert names_in_results(product, video["id"]) >= {"Eileen Collins", "Grace Hopper"}

    [person] = operator.get("/api/people", params={"q": "Eileen Collins"}).json()["items"]
    path = f"/api/people/{person['id']}"
    operator.patch(path, json={"name": "Zoë Ångström"}).raise_for_status()
    with product.socket(f"/ws/cameras/{product.add_camera()}/") as socket:
        sightings = f"/api/sightings?person_id={person['id']}"
        wait_until(
            lambda: names_seen(socket) and operator.get(sightings).json()["items"], "a sighting"
        )
        archive = zipfile.ZipFile(io.BytesIO(operator.get(f"{path}/export.zip").content))
        vector = json.loads(archive.read("person.json"))["vectors"][0]["values"]
        pictures = [archive.read(name) for name in archive.namelist() if name.endswith(".jpg")]
        assert len(pictures) >= 3, "the photo, a sighting and a track of the video"
        traces = ["Ångström".encode(), b"angstrom", np.array(vector, "<f4").tobytes()[:32]]
        traces += [picture[-200:-160] for picture in pictures]
        assert all(files_holding(product.data, trace) for trace in traces[:3])

        operator.delete(path).raise_for_status()
        wait_until(lambda: names_seen(socket) == [""], "the name to be forgotten")

    assert not files_holding(product.data, *traces, b"Eileen", b"eileen")
    assert "Eileen" not in product.log and "Ångström" not in product.log
    assert names_in_results(product, video["id"]) == {"", "Grace Hopper"}


def test_serve_rebuilds_the_gallery_after_a_change_of_engine(new_product, tmp_path):
    product = new_product(FACETRACK_ENGINE="subspace")
    product.run("enroll", write_files(tmp_path, {"Eileen.jpg": PORTRAITS["collins"].read_bytes()}))
    product.environment["FACETRACK_ENGINE"] = "builtin"
    product.start()

    with product.socket(f"/ws/cameras/{product.add_camera()}/") as socket:
        wait_until(lambda: names_seen(socket) == ["Eileen"], "the rebuilt gallery")
    gallery = product.api.get("/api/gallery").json()
    assert (gallery["engine"], gallery["waiting"], gallery["unusable"]) == ("builtin", 0, 0)

"""Jobs and uploads when processes are killed, connections break and the disk is full."""

import os
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.facetrack_web.videos.uploading import (
    finished,
    long_clip,
    meeting,
    stored_videos,
    table,
    under_way,
    upload,
)
from tests.harness.product import MANAGE
from tests.harness.system import find_program, wait_until

# Enough that a fast machine is still at work on each when the test first sees progress.
FRAMES, PHOTOS = 6000, 200


def sql(product, statement):
    """The first value of the first row, if there is one."""
    if url := product.environment.get("DATABASE_URL"):
        connection = psycopg.connect(url, autocommit=True)
    else:
        [path] = product.data.glob("*.sqlite3")
        connection = sqlite3.connect(path, timeout=30, isolation_level=None)
    with closing(connection):
        cursor = connection.execute(statement)
        return (cursor.fetchone() or [None])[0] if cursor.description else None


def video_worker(parent):
    def find():
        with suppress(psutil.NoSuchProcess):
            return next((child for child in parent.children() if "videos" in child.cmdline()), None)

    return wait_until(find, "the worker for videos")


def test_a_video_and_a_gallery_build_finish_after_their_workers_are_killed(either_mode):
    product = either_mode
    workers = getattr(product, "worker", product.server)
    product.enroll("Eileen Collins", "collins")
    path = upload(product, long_clip(FRAMES))
    wait_until(lambda: sql(product, "SELECT progress FROM videos_video"), interval=0.02)
    video_worker(workers).suspend()

    # With the video's worker held, this also shows that a build never waits behind a video.
    columns = "person_id, picture, thumbnail, box, digest, origin, added_at"
    copies = ", ".join(f"({number})" for number in range(PHOTOS))
    sql(
        product,
        f"INSERT INTO enrollment_photo ({columns}) "
        f"SELECT {columns} FROM enrollment_photo, (VALUES {copies}) AS copies",
    )
    vectors = "SELECT count(*) FROM enrollment_vector"
    wait_until(lambda: sql(product, vectors) > 1, "the gallery build", interval=0.02)
    workers.kill_all()
    assert sql(product, "SELECT status FROM videos_video") == "running"
    assert sql(product, "SELECT status FROM enrollment_gallerybuild") == "running"

    if workers is product.server:
        product.start()
    else:
        product.worker = product.spawn("worker")
    assert finished(product, path)["status"] == "done"
    rows = table(product.api.get(f"{path}/faces.csv").text)
    assert [(int(row["frame"]), row["name"]) for row in rows] == [
        (frame, "Eileen Collins") for frame in range(FRAMES)
    ]
    wait_until(lambda: sql(product, "SELECT status FROM enrollment_gallerybuild") == "done")
    assert sql(product, vectors) == PHOTOS + 1
    assert len(stored_videos(product.data)) == 2


def test_a_video_that_crashes_its_worker_fails_after_three_tries(either_mode):
    product = either_mode
    poison, behind = upload(product, long_clip(40_000)), upload(product, meeting())
    row = f"id = {poison.rpartition('/')[2]}"
    for attempt in (1, 2, 3):
        claimed = f"SELECT 1 FROM videos_video WHERE {row} AND attempts = {attempt}"
        wait_until(lambda claimed=claimed: sql(product, claimed), f"attempt {attempt}")
        worker = video_worker(getattr(product, "worker", product.server))
        worker.kill()
        worker.wait()
        # Spares the test the wait for the lease, which the test above sits out.
        sql(product, f"UPDATE videos_video SET lease_until = queued_at WHERE {row}")

    video = finished(product, poison)
    assert video["status"] == "failed"
    assert "3 tries" in video["error"]
    assert finished(product, behind)["status"] == "done"


def test_a_worker_that_is_stopped_hands_its_video_back(product):
    under_way(product, upload(product, long_clip(40_000)))
    worker = video_worker(product.server)
    worker.send_signal(signal.SIGTERM)
    wait_until(lambda: sql(product, "SELECT status FROM videos_video") == "queued", interval=0.02)
    assert sql(product, "SELECT attempts FROM videos_video") == 0


def test_an_upload_that_is_cut_off_leaves_nothing(product):
    def temporary_files():
        descriptors = Path(f"/proc/{product.server.pid}/fd").glob("*")
        return [path for path in map(os.path.realpath, descriptors) if "/data/tmp/" in path]

    headers = (
        f"POST /api/videos HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {product.token}\r\n"
        "Content-Type: multipart/form-data; boundary=edge\r\nContent-Length: 20000000\r\n\r\n"
        '--edge\r\nContent-Disposition: form-data; name="file"; filename="clip.ts"\r\n\r\n'
    )
    with socket.create_connection(("127.0.0.1", product.port)) as connection:
        connection.sendall(headers.encode() + long_clip(40_000)[:5_000_000])
        wait_until(temporary_files, "the upload to reach the disk")
    wait_until(lambda: not temporary_files(), "the upload's file to be closed")
    assert product.api.get("/api/videos").json()["items"] == stored_videos(product.data) == []
    assert not list((product.data / "tmp").iterdir())


def test_a_full_disk_is_named_and_leaves_nothing_half_stored(new_product):
    private_mounts = [find_program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*private_mounts, "true"]).returncode:
        pytest.skip("needs user namespaces, to mount a small disk")
    product = new_product()
    (product.data / "files").mkdir(parents=True)
    mounting = 'mount -t tmpfs -o size=1m tmpfs "$FACETRACK_DATA/files" && exec "$@"'
    product.start(program=[*private_mounts, "sh", "-c", mounting, "sh", *MANAGE])
    data = Path(f"/proc/{product.server.pid}/root{product.data}")

    answer = product.api.post("/api/videos", files={"file": long_clip(4000)})
    assert answer.status_code == 507
    assert "disk is full" in answer.json()["detail"]
    assert product.api.get("/api/videos").json()["items"] == stored_videos(data) == []

    # Now there is room for a video, but not for its results.
    filler, page = data / "files/filler", os.sysconf("SC_PAGESIZE")
    filler.write_bytes(bytes(2**20 - (len(meeting()) // page + 1) * page))
    path = upload(product, meeting())
    assert "disk is full" in finished(product, path)["error"]
    assert len(stored_videos(data)) == 1

    filler.unlink()
    product.api.post(f"{path}/retry")
    assert finished(product, path)["status"] == "done"

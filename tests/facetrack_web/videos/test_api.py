"""The running product's `/api/videos`."""

import io
import struct

import psutil
import pytest

from tests.facetrack_web.videos.uploading import (
    analyzed,
    finished,
    long_clip,
    meeting,
    stored_videos,
    table,
    under_way,
    upload,
    wait_for,
)
from tests.harness.system import wait_until
from tests.variants import encode, pictures, save


def test_an_upload_gives_the_same_csv_as_the_command(either_mode, tmp_path):
    product, name = either_mode, "Zoë’s 视频.avi"
    product.enroll("<b>x</b>", "collins")
    path = upload(product, meeting(), name)
    (tmp_path / name).write_bytes(meeting())
    product.run("analyze", tmp_path / name, "--csv", tmp_path / "out.csv")
    video = finished(product, path)
    csv = product.api.get(f"{path}/faces.csv")

    assert (video["status"], video["progress"], video["frames"]) == ("done", 1, 50)
    assert (video["name"], video["browser_type"], video["copies"]) == (name, "video/mp4", {})
    assert csv.content == (tmp_path / "out.csv").read_bytes()
    assert table(csv.text)[0]["name"] == "<b>x</b>"
    assert product.api.get(f"{path}/original", headers={"Range": "bytes=4-7"}).content == b"ftyp"

    product.api.post(f"{path}/copies/annotated.mp4").raise_for_status()
    product.api.post(f"{path}/naming").raise_for_status()
    assert wait_for(product, path, lambda video: video["naming"]["status"] == "done")
    assert product.api.delete(path).status_code == 204
    assert product.api.get(path).status_code == 404
    wait_until(lambda: not stored_videos(product.data))


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 422, "empty"),
        (b"Dear diary", 422, "not a video"),
        (save(pictures(1)[0], "JPEG"), 422, "a photo"),
        (encode([], sound=0.2), 422, "audio only"),
        (b"#EXTM3U\n#EXTINF:1,\nother.ts\n", 422, "playlist"),
        (b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n", 413, "too large"),
    ],
    ids=["empty", "text", "photo", "audio", "playlist", "huge"],
)
def test_a_refusal_names_the_cause_and_stores_nothing(product, content, status, cause):
    answer = product.api.post("/api/videos", files={"file": ("clip.mp4", content, "video/mp4")})
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert product.api.get("/api/videos").json()["items"] == stored_videos(product.data) == []


def test_a_file_name_loses_its_folders_and_control_characters(product):
    disposition = "form-data; name=file; filename*=utf-8''..%2Fa%00b%0A%22.mp4"
    body = f"--edge\r\nContent-Disposition: {disposition}\r\n\r\n".encode() + meeting()
    headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    answer = product.api.post("/api/videos", content=body + b"\r\n--edge--", headers=headers)
    assert answer.json()["name"] == 'ab".mp4'


def test_a_video_that_is_cut_short_is_analyzed_with_a_warning(product):
    path = analyzed(product, meeting("matroska")[:25_000])
    assert "cut short" in product.api.get(path).json()["warning"]
    assert table(product.api.get(f"{path}/faces.csv").text)


def test_progress_cancel_retry_and_delete_while_running(product):
    endless, waiting = upload(product, long_clip(40_000)), upload(product, meeting())
    under_way(product, endless)
    assert product.api.get(endless).json()["seconds_left"] > 0
    assert product.api.get(f"{endless}/faces.csv").status_code == 409
    assert product.api.post(f"{endless}/retry").status_code == 409
    assert product.api.get(waiting).json()["status"] == "queued"

    assert product.api.post(f"{waiting}/cancel").json()["status"] == "cancelled"
    assert product.api.post(f"{endless}/cancel").json()["status"] == "cancelled"
    assert product.api.post(f"{waiting}/retry").json()["status"] == "queued"
    assert finished(product, waiting)["status"] == "done"
    assert product.api.post(f"{waiting}/cancel").status_code == 409
    assert product.api.get(endless).json()["status"] == "cancelled"

    product.api.post(f"{endless}/retry")
    under_way(product, endless)
    product.api.delete(endless).raise_for_status()
    analyzed(product, meeting())
    assert len(stored_videos(product.data)) == 4


class Padded(io.RawIOBase):
    """An MP4 that ends in an empty box of any size, made as it is read and sent in chunks."""

    def __init__(self, size):
        self.left = size
        self.start = meeting() + struct.pack(">I4sQ", 1, b"free", size - len(meeting()))

    def read(self, _):
        chunk, self.start = self.start or bytes(min(self.left, 2**20)), b""
        self.left -= len(chunk)
        return chunk


def test_a_large_upload_and_download_do_not_grow_the_server(product):
    size, server = 600 * 10**6, psutil.Process(product.server.pid)
    analyzed(product, meeting())
    before = peak = server.memory_info().rss

    class Watched(Padded):
        def read(self, count):
            nonlocal peak
            peak = max(peak, server.memory_info().rss)
            return super().read(count)

    path, received = analyzed(product, Watched(size)), 0
    with product.api.stream("GET", f"{path}/original") as download:
        for chunk in download.iter_raw(2**22):
            received += len(chunk)
            peak = max(peak, server.memory_info().rss)
    product.api.delete(path)
    assert received == size
    assert peak - before < 60 * 10**6

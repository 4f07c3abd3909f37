"""Inputs past a limit, read by a process whose memory and CPU time are capped."""

import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest

from tests.samples import ROOT
from tests.variants import encode, pictures, save
from tracking.media import LimitError, limits, open_footage

# Decoding any of the refused pictures would take over 400 MB.
READER = """
import resource, sys, psutil
from pathlib import Path
from tracking.media import MediaError, frame_from_jpeg, open_footage, read_photo
room = psutil.Process().memory_info().vms + 300 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in map(Path, sys.argv[1:]):
    try:
        if path.stem == "frame":
            frame_from_jpeg(path.read_bytes(), 0)
        elif path.stem == "portrait":
            print(path.name, read_photo(path, 2000).shape)
        else:
            with open_footage(path):
                print(path.name, "was accepted")
    except MediaError as refusal:
        print(path.name, refusal)
"""
[PICTURE] = pictures(1)


def jpeg_claiming(width, height):
    jpeg = save(PICTURE, "JPEG")
    at = jpeg.index(b"\xff\xc0") + 5
    return jpeg[:at] + struct.pack(">HH", height, width) + jpeg[at + 4 :]


def png_claiming(width, height):
    png = save(PICTURE, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def avi_claiming(width, height):
    avi = encode([PICTURE] * 2, "avi", "mjpeg", pix_fmt="yuvj420p")
    in_header = avi.replace(struct.pack("<II", 320, 240), struct.pack("<II", width, height))
    return in_header.replace(struct.pack(">HH", 240, 320), struct.pack(">HH", height, width))


def read_capped(paths):
    command = [sys.executable, "-c", READER, *paths]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_limits_hold_before_anything_is_decoded(tmp_path):
    contents = {
        "photo.jpg": jpeg_claiming(13000, 13000),
        "photo.png": png_claiming(60000, 60000),
        "frame.jpg": jpeg_claiming(20000, 20000),
        "video.y4m": b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n",
        "video.avi": avi_claiming(16000, 16000),
        "long.mkv": encode([PICTURE] * 2, "matroska", times=[0, limits.MAX_VIDEO_SECONDS + 1]),
        "heavy.png": save(PICTURE, "PNG"),
        "heavy.mp4": encode([PICTURE] * 2),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    for name, size in {
        "heavy.png": limits.MAX_PHOTO_BYTES,
        "heavy.mp4": limits.MAX_VIDEO_BYTES,
    }.items():
        with (tmp_path / name).open("ab") as sparse:
            sparse.truncate(size + 1)
    cv2.imwrite(tmp_path / "portrait.jpg", np.zeros((6000, 8000, 3), np.uint8))

    *refusals, portrait = read_capped(tmp_path / name for name in [*contents, "portrait.jpg"])
    assert [line for line in refusals if "too large" not in line and "too long" not in line] == []
    assert len(refusals) == len(contents)
    assert portrait == "portrait.jpg (1500, 2000, 3)"


def test_a_video_that_states_no_length_is_stopped_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VIDEO_FRAMES", 3)
    (tmp_path / "raw").write_bytes(encode(pictures(5), "h264"))
    with open_footage(tmp_path / "raw") as footage, pytest.raises(LimitError, match="too long"):
        list(footage)

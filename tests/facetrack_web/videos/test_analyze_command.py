import os
import pty
import re
import subprocess
import termios
from collections import defaultdict
from contextlib import suppress

import cv2
import numpy as np
import pytest
from django.core.management import CommandError, call_command

from enrollment.models import Vector
from tests.facetrack_web.videos.uploading import long_clip, meeting, table
from tests.harness.product import MANAGE
from tests.samples import backdrop, portrait, scene
from tests.variants import PHOTOS, VIDEOS, encode, pictures, resizing_clip, save

HEADER = "source,frame,time,track,x,y,w,h,yaw,pitch,roll,name,confidence,person_id"


@pytest.fixture
def analyze(collins, tmp_path):
    """`analyze({file name: content})` gives each file's rows, and leaves `.exit_code`."""

    def run(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        run.exit_code = 0
        try:
            call_command("analyze", *(tmp_path / name for name in files), csv=tmp_path / "out.csv")
        except SystemExit as stop:
            run.exit_code = stop.code
        run.text = (tmp_path / "out.csv").read_bytes().decode()
        by_source = defaultdict(list)
        for row in table(run.text):
            by_source[row["source"]].append(row)
        return by_source

    return run


def centres(rows):
    boxes = np.array([[float(row[key]) for key in "xywh"] for row in rows])
    return boxes[:, :2] + boxes[:, 2:] / 2


def test_the_csv_has_a_row_for_each_face_in_each_frame(analyze, collins):
    rows = analyze({"meeting.mp4": meeting()})["meeting.mp4"]

    assert analyze.text.splitlines()[0] == HEADER
    assert analyze.exit_code == 0
    named = [row for row in rows if row["name"]]
    assert {(row["name"], row["person_id"]) for row in named} == {(collins.name, str(collins.pk))}
    assert [int(row["frame"]) for row in named[:20]] == list(range(20))
    assert all(float(row["time"]) == int(row["frame"]) / 25 for row in rows)
    assert not any(22 <= int(row["frame"]) < 30 for row in rows)
    strangers = [row for row in rows if not row["name"]]
    assert len(strangers) >= 10
    assert {row["person_id"] for row in strangers} == {""}
    assert (centres(strangers)[:, 0] > 200).all()


def test_ordinary_videos_give_the_clean_files_result(analyze):
    results = analyze({name: make(pictures(10)) for name, make in VIDEOS.items()})
    for name in VIDEOS:
        assert [row["name"] for row in results[name]] == ["Eileen Collins"] * 10, name
        assert np.abs(centres(results[name]) - centres(results["clean.mp4"])).max() < 6, name


def test_ordinary_photos_give_the_clean_files_result(analyze):
    [picture] = pictures(1)
    files = {name: make(picture) for name, make in PHOTOS.items()}
    files["sideways.jpg"] = save(np.rot90(picture), "JPEG", quality=95)
    results = analyze(files)
    for name in files:
        assert [row["name"] for row in results[name]] == ["Eileen Collins"], name
        assert np.abs(centres(results[name]) - centres(results["clean.png"])).max() < 6, name


def test_a_huge_portrait_and_a_face_that_fills_the_picture(analyze):
    huge = cv2.resize(portrait("collins")[:384], (8000, 6000))
    close = scene(("collins", 160, 170, 290), width=320, height=360)
    results = analyze({"huge.jpg": cv2.imencode(".jpg", huge)[1], "close.png": save(close, "PNG")})
    for name in ("huge.jpg", "close.png"):
        assert [row["name"] for row in results[name] if row["name"]] == ["Eileen Collins"], name


def test_a_face_in_the_last_second_and_one_after_a_change_of_size(analyze):
    late = encode([backdrop(320, 240)] * 100 + pictures(15))
    results = analyze({"late.mp4": late, "resizing.ts": resizing_clip(pictures(30))})
    assert (results["late.mp4"][-1]["frame"], results["late.mp4"][-1]["name"]) == (
        "114",
        "Eileen Collins",
    )
    assert [row["name"] for row in results["resizing.ts"]] == ["Eileen Collins"] * 30
    assert centres(results["resizing.ts"])[-1] == pytest.approx((1.5 * 91, 1.5 * 110), abs=12)


def test_unreadable_inputs_are_reported_and_the_rest_go_on(analyze, capsys):
    whole = meeting("matroska")
    files = {
        "empty.mp4": b"",
        "song.m4a": encode([], sound=0.2),
        "cut.mkv": whole[: len(whole) // 2],
    }
    results = analyze(files)

    assert analyze.exit_code == 1
    assert list(results) == ["cut.mkv"]
    complaints = capsys.readouterr().err.splitlines()
    for line, name, cause in zip(
        complaints, files, ("empty", "audio only", "cut short"), strict=True
    ):
        assert re.search(f"{name}: .*{cause}", line)


def test_names_and_file_names_stay_text(analyze, collins):
    collins.name = '=1+1, "李"'
    collins.save()
    results = analyze({"@Zoe\u0308’s 100%.png": save(pictures(1)[0], "PNG")})
    assert results["'@Zoe\u0308’s 100%.png"][0]["name"] == '\'=1+1, "李"'


def test_a_folder_stands_for_its_files_but_the_stray_ones(collins, tmp_path):
    photo = save(pictures(1)[0], "PNG")
    files = {"a.png": photo, "below/b.png": photo, ".DS_Store": b"\0", "Thumbs.db": b"\0"}
    (tmp_path / "in/below").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "in" / name).write_bytes(content)
    for _ in range(2):
        call_command("analyze", tmp_path / "in", csv=tmp_path / "in/out.csv")
    rows = table((tmp_path / "in/out.csv").read_text())
    assert [row["source"] for row in rows] == ["a.png", "b.png"]


def test_a_stale_gallery_is_rebuilt_first(analyze):
    Vector.objects.update(stamp="other weights")
    assert analyze({"a.png": save(pictures(1)[0], "PNG")})["a.png"][0]["name"] == "Eileen Collins"


def test_the_results_never_replace_a_video(collins, tmp_path):
    clip = tmp_path / "clip.mp4"
    clip.write_bytes(meeting())
    with pytest.raises(CommandError, match="is a video"):
        call_command("analyze", tmp_path / "another.mp4", csv=clip)
    with pytest.raises(CommandError, match="cannot be written"):
        call_command("analyze", clip, csv=tmp_path / "missing/out.csv")
    assert clip.read_bytes() == meeting()


def test_it_shows_progress_on_a_terminal_with_an_empty_data_folder(new_product, tmp_path):
    (tmp_path / "long.ts").write_bytes(long_clip(100_000))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [*MANAGE, "analyze", tmp_path / "long.ts", "--csv", tmp_path / "out.csv"]
    shown = b""
    with subprocess.Popen(command, env=new_product().environment, stderr=theirs) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while b" left" not in shown:
                shown += terminal.read(1000)
        process.kill()
    assert re.search(rb"Analyzing: +\d+%.* left", shown), shown

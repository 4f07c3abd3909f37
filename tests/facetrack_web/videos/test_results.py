"""Results and exports, and how they follow changes to people."""

import io
import json
import zipfile

import cv2
import numpy as np
import pytest
from asgiref.sync import async_to_sync
from django.core.files.base import ContentFile
from django.core.files.storage import InMemoryStorage, default_storage

from enrollment.audit import Actor
from enrollment.export import export_person
from enrollment.jobs import run_here
from enrollment.models import Vector
from enrollment.people import erase, rename
from facetrack_web.videos import analyzing, copies, library, results_api
from facetrack_web.videos.models import Copy, Naming
from tests.facetrack_web.videos.uploading import meeting, stored_videos, table
from tests.variants import pictures, resizing_clip
from tracking import rows
from tracking.media import open_video

ACTOR = Actor(None, "test")


@pytest.fixture
def get(client_as, video):
    """`get("faces.csv")` is the answer for that part of the video, with its whole `.body`."""
    client = client_as("viewer")

    async def gather(answer):
        return b"".join([chunk async for chunk in answer.streaming_content])

    def fetch(part):
        answer = client.get(f"/api/videos/{video.pk}/{part}")
        answer.body = async_to_sync(gather)(answer) if answer.streaming else answer.content
        return answer

    return fetch


def made(video, kind):
    copy = library.request_copy(video, kind)
    run_here(copy)
    assert copy.status == "done", copy.error
    return copy


def frames_in(content):
    with open_video(io.BytesIO(content)) as footage:
        return list(footage)


def names_in(get):
    return {row["name"] for row in table(get("faces.csv").body.decode())}


def test_csv_json_mot_and_pages_of_frames_agree(get, monkeypatch):
    monkeypatch.setattr(rows, "CHUNK_ROWS", 16)
    monkeypatch.setattr(results_api, "ROWS_A_PAGE", 7)
    expected = table(get("faces.csv").body.decode())
    document = json.loads(get("faces.json").body)
    mot = np.loadtxt(io.BytesIO(get("mot.txt").body), delimiter=",")
    paged, start = [], 0
    while start is not None:
        page = get(f"frames?start={start}").json()
        paged += [(frame["frame"], face["x"]) for frame in page["items"] for face in frame["faces"]]
        start = page["next_start"]

    assert len(expected) > 40
    for row, face, line in zip(expected, document["faces"], mot, strict=True):
        assert face["name"] == row["name"]
        assert all(face[key] == float(row[key]) for key in ("frame", "time", "x", "h", "yaw"))
        one_based = [face["frame"] + 1, face["track"], face["x"] + 1, face["y"] + 1]
        assert line == pytest.approx([*one_based, face["w"], face["h"], 1, -1, -1, -1])
    assert paged == [(face["frame"], face["x"]) for face in document["faces"]]
    assert sum(track["faces"] for track in document["tracks"]) == len(expected)
    assert (document["source"], document["frames"]) == ("Réunion d’été.mp4", 50)


def test_the_timeline_says_who_appeared_when(get, collins):
    known, unknown = get("timeline").json()["items"]
    assert (known["person_id"], known["name"], unknown["name"]) == (collins.pk, collins.name, "")
    assert (known["spans"][0]["start"], known["spans"][-1]["end"]) == pytest.approx((0, 2))
    [span] = unknown["spans"]
    assert 1.2 <= span["start"] <= 1.6
    assert unknown["seconds"] == pytest.approx(2 - span["start"])


def test_the_list_shows_a_poster_and_who_appears_and_can_be_searched(get, video, client_as):
    def found(**query):
        return client_as("viewer").get("/api/videos", query).json()["items"]

    other = library.add_video(ContentFile(meeting(), "Other.mp4"))
    assert [[each["name"] for each in item["people"]] for item in found()] == [
        [],
        ["Eileen Collins"],
    ]
    for words in ("reunion D'ÉTÉ", "collins", "eileen réunion"):
        assert [item["id"] for item in found(q=words)] == [video.pk]
    assert found(q="other collins") == found(status="failed") == []
    assert [item["id"] for item in found(id=[other.pk, 999])] == [other.pk]
    poster = cv2.imdecode(np.frombuffer(get("poster.jpg").body, np.uint8), 1)
    assert cv2.absdiff(poster, pictures(11)[10]).mean() < 5


def test_a_face_sequence_holds_the_face_still(get):
    track = get("tracks").json()["items"][0]
    answer = get(f"tracks/{track['track']}/faces.zip")
    archive = zipfile.ZipFile(io.BytesIO(answer.body))
    listed = table(archive.read("faces.csv").decode())
    names = [f"{int(row['frame']):08}.png" for row in listed]
    faces = [cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), 0) for name in names[:20]]

    assert len(listed) == track["faces"] == len(archive.namelist()) - 1
    assert faces[0].shape == (112, 112)
    # By the last of these, the face has moved a fifth of its width.
    assert np.corrcoef(faces[0].ravel(), faces[-1].ravel())[0, 1] > 0.85
    assert "R%C3%A9union%20d%E2%80%99%C3%A9t%C3%A9-track" in answer["Content-Disposition"]


def test_the_annotated_video_shows_boxes_and_todays_name(get, video, collins, tmp_path):
    def drawn():
        made(video, Copy.Kind.ANNOTATED)
        return frames_in(get("copies/annotated.mp4").body)

    before, original = drawn(), frames_in(meeting())
    changed = [
        cv2.absdiff(a.bgr, b.bgr).max(axis=2) > 60 for a, b in zip(before, original, strict=True)
    ]
    row = table(get("faces.csv").body.decode())[0]
    x, y, h = (round(float(row[key])) for key in "xyh")
    assert changed[0][y : y + h, x - 1 : x + 2].any(axis=1).mean() > 0.5
    assert not changed[0][y + h + 4 :].any()
    assert not changed[26].any()

    rename(collins, "محمد عبد الله", ACTOR)
    assert get("copies/annotated.mp4").status_code == 404
    assert len(stored_videos(tmp_path)) == 2
    relabelled = cv2.absdiff(drawn()[0].luma, before[0].luma) > 60
    assert relabelled[:y].sum() > 50
    assert not relabelled[y + 2 :].any()
    assert names_in(get) == {"محمد عبد الله", ""}


def test_erasing_a_person_reaches_every_result(get, video, collins, tmp_path):
    made(video, Copy.Kind.ANNOTATED)
    thumbnail = get("tracks").json()["items"][0]["thumbnail"].split("/", 4)[-1]
    assert get(thumbnail).body.startswith(b"\xff\xd8")
    erase(collins, ACTOR)

    for part in ("faces.csv", "faces.json", "timeline", "tracks", "frames"):
        assert get(part).status_code == 200
        assert b"Collins" not in get(part).body
    assert {row["person_id"] for row in table(get("faces.csv").body.decode())} == {""}
    assert get(thumbnail).status_code == get("copies/annotated.mp4").status_code == 404
    assert len(stored_videos(tmp_path)) == 2


def erasing_after(function, person):
    def wrapped(*arguments, **options):
        result = function(*arguments, **options)
        erase(person, ACTOR)
        return result

    return wrapped


def test_a_person_erased_during_the_analysis_is_not_stored(collins, monkeypatch):
    monkeypatch.setattr(analyzing, "analyze", erasing_after(analyzing.analyze, collins))
    video = library.add_video(ContentFile(meeting(), "clip.mp4"))
    run_here(video)
    first = video.tracks.first()
    assert (video.status, first.person, first.thumbnail) == ("done", None, None)


def test_a_person_erased_during_the_drawing_leaves_no_copy(video, collins, monkeypatch, tmp_path):
    monkeypatch.setattr(copies, "Annotator", erasing_after(copies.Annotator, collins))
    run_here(library.request_copy(video, Copy.Kind.ANNOTATED))
    assert not Copy.objects.exists()
    assert len(stored_videos(tmp_path)) == 2


def test_naming_again_uses_todays_gallery_and_keeps_the_tracks(get, video, enrolled):
    boxes = get("mot.txt").body
    made(video, Copy.Kind.ANNOTATED)
    enrolled("Grace Hopper", "hopper")
    assert names_in(get) == {"Eileen Collins", ""}
    run_here(library.request_naming(video))

    assert Naming.objects.get().status == "done"
    assert names_in(get) == {"Eileen Collins", "Grace Hopper"}
    assert get("mot.txt").body == boxes
    assert get("copies/annotated.mp4").status_code == 404
    assert Vector.objects.count() == 2


def test_a_persons_export_lists_their_appearances(video, collins):
    with export_person(collins, ACTOR) as file, zipfile.ZipFile(file) as archive:
        first, *_ = json.loads(archive.read("videos.json"))
        assert (first["source"], first["first_seen"]) == (video.name, 0)
        assert f"videos/{video.pk}-{first['track']}.jpg" in archive.namelist()


def test_everything_works_on_a_storage_that_has_no_paths(enrolled, settings, tmp_path):
    settings.STORAGES = {"default": {"BACKEND": f"{__name__}.Remote"}}
    video = library.add_video(ContentFile(resizing_clip(pictures(20)), "clip.ts"))
    run_here(video)
    copy = made(video, Copy.Kind.WEBM)

    assert (video.sizes, video.browser_type) == ([[0, 320, 240], [10, 480, 360]], "")
    assert len(video.tracks.first().rows()) >= 10
    with default_storage.open(copy.file.name) as file:
        assert [frame.width for frame in frames_in(file.read())] == [480] * 20
    library.delete(video)
    assert default_storage.listdir("videos") == ([], [])
    assert not stored_videos(tmp_path)


class Remote(InMemoryStorage):
    """Like an object store, it gives each reader a file of its own."""

    def _open(self, name, mode="rb"):
        return ContentFile(super()._open(name, mode).read())

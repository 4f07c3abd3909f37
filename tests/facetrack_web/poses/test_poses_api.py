"""Sequences and eigenspaces through the API, with most jobs run in this process."""

import io
import json
import zipfile

import cv2
import numpy as np
import pytest
from django.core.files.base import ContentFile

from enrollment.audit import Actor
from enrollment.eigenspaces import spaces
from enrollment.eigenspaces.deletion import drop_refused_uploads
from enrollment.eigenspaces.models import Sequence, Space
from enrollment.jobs import run_here
from enrollment.people import enroll
from facetrack_web.operations.backup.archive import back_up, restore
from facetrack_web.videos.library import add_video
from tests.facetrack_web.videos import uploading
from tests.harness.system import wait_until
from tests.samples import PORTRAITS, backdrop
from tests.tracking.pose.turning import turn, turn_video, turned
from tests.variants import encode, pictures

SEQUENCES, SPACES = "/api/pose/sequences", "/api/pose/eigenspaces"
pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")


@pytest.fixture
def api(transactional_db, client_as, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return client_as("operator")


@pytest.fixture
def stored(tmp_path):
    return lambda: sorted((tmp_path / "files/poses").glob("*"))


def enrolled(name):
    with PORTRAITS[name].open("rb") as photo:
        return enroll(name.title(), photo, Actor(None, "test"), consent=True).person.pk


@pytest.fixture
def collins(api):
    return enrolled("collins")


def post(api, path, **body):
    return api.post(path, body, content_type="application/json")


def send(api, person, content):
    return api.post(SEQUENCES, {"person_id": person, "file": ContentFile(content, "turn")})


def finished(api, answer, model=Sequence):
    assert answer.status_code == 200, answer.content
    run_here(model.objects.get(pk=answer.json()["id"]))
    return api.get(f"{SEQUENCES if model is Sequence else SPACES}/{answer.json()['id']}").json()


def added(api, person, name="collins"):
    sequence = finished(api, send(api, person, turn_video(name)))
    assert sequence["status"] == "done", sequence["error"]
    return sequence["id"]


def built(api, *sequences, **options):
    return finished(api, post(api, SPACES, sequences=sequences, **options), Space)


def download(api, path):
    return io.BytesIO(b"".join(api.get(path)))


def analyzed(content):
    video = add_video(ContentFile(content, "clip.mp4"))
    run_here(video)
    return video


def test_a_video_becomes_a_sequence_and_then_an_eigenspace(api, collins, stored):
    sequence = finished(api, send(api, collins, turn_video()))
    assert sequence["name"] == "Collins" and sequence["frames"] >= 36
    assert sequence["min_yaw"] < -20 and sequence["max_yaw"] > 20
    assert [path.suffix for path in stored()] == [".npz"]
    preview = api.get(f"{SEQUENCES}/{sequence['id']}/preview.jpg").content
    assert cv2.imdecode(np.frombuffer(preview, np.uint8), 0).shape == (64, 7 * 64)

    space = built(api, sequence["id"])
    assert (space["status"], space["title"]) == ("done", "Collins")
    path = f"{SPACES}/{space['id']}"
    figures = api.get(f"{path}/figures").json()
    own = api.get(f"{path}/projections/{sequence['id']}").json()
    fan = api.get(f"{path}/projections/fan").json()
    arrays = np.load(download(api, f"{path}/eigenspace.npz"))
    assert len(figures["faces"]) == len(arrays["faces"]) == sequence["frames"]
    for kind in ("intensity", "gabor"):
        manifold, placed = figures["spaces"][kind], own["spaces"][kind]
        assert len(manifold["eigen_images"]) == 5
        # A painted turn need not put yaw first, as real ones do, but the plot must show it.
        plotted = np.c_[np.array(manifold["points"])[:, :3], np.ones(len(figures["yaws"]))]
        fitted = plotted @ np.linalg.lstsq(plotted, figures["yaws"])[0]
        assert np.corrcoef(fitted, figures["yaws"])[0, 1] > 0.9
        assert np.allclose(placed["points"], arrays[f"{kind}_points"][:, :3], atol=0.02)
        assert np.abs(np.subtract(placed["yaws"], own["yaws"])).mean() < 6
        assert min(fan["spaces"][kind]["distances"]) > max(placed["distances"])


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        (lambda: turn(frames=8), "too short"),
        (lambda: pictures(20), "turns too little"),
        (lambda: [backdrop(320, 240)] * 15, "No face"),
    ],
)
def test_a_refused_sequence_keeps_only_its_reason(api, collins, stored, frames, reason):
    sequence = finished(api, send(api, collins, encode(frames())))
    assert sequence["status"] == "failed" and reason in sequence["error"]
    drop_refused_uploads()
    assert stored() == []
    assert post(api, SPACES, sequences=[sequence["id"]]).status_code == 422


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: b"", "empty"),
        (PORTRAITS["collins"].read_bytes, "photo"),
        (lambda: encode(pictures(3), times=[0, 100, 200]), "longer than 2 minutes"),
    ],
)
def test_an_unusable_file_is_refused_at_once(api, collins, stored, content, reason):
    answer = send(api, collins, content())
    assert answer.status_code == 422 and reason in answer.json()["detail"]
    assert stored() == [] and not Sequence.objects.exists()


def test_no_ones_head_is_stored_under_another_person(api, collins):
    hopper = enrolled("hopper")
    assert "another enrolled person" in finished(api, send(api, hopper, turn_video()))["error"]
    track = {"video_id": analyzed(turn_video()).pk, "track": 1}
    answer = post(api, f"{SEQUENCES}/from-track", person_id=hopper, **track)
    assert "another enrolled person" in answer.json()["detail"]


def test_of_several_faces_only_the_recognised_one_is_taken(api):
    hopper = enrolled("hopper")
    beside = [np.hstack([each, turned("hopper", 0)]) for each in turn()]
    assert "turns too little" in finished(api, send(api, hopper, encode(beside)))["error"]
    strangers = [np.hstack([turned("collins", 0)] * 2)] * 15
    assert "several faces" in finished(api, send(api, hopper, encode(strangers)))["error"]


def test_a_track_becomes_a_sequence_that_outlives_its_video(api, collins):
    video, still = analyzed(turn_video()), analyzed(encode(pictures(20)))
    early, late, refused = (
        post(api, f"{SEQUENCES}/from-track", person_id=collins, video_id=each.pk, track=1)
        for each in (video, video, still)
    )
    assert refused.status_code == 422 and "turns too little" in refused.json()["detail"]
    sequence = finished(api, early)
    assert api.delete(f"/api/videos/{video.pk}").status_code == 204
    assert built(api, sequence["id"])["status"] == "done"
    assert "video was deleted" in finished(api, late)["error"]


def test_a_build_reports_progress_and_can_be_cancelled_and_tried_again(api, collins, stored):
    sequences = [added(api, collins), added(api, collins)]
    space = Space.objects.get(
        pk=post(api, SPACES, sequences=sequences, representations=["gabor"]).json()["id"]
    )
    path, shares = f"{SPACES}/{space.pk}", []

    def cancel_halfway(share):
        shares.append(share)
        if share:
            assert post(api, f"{path}/cancel").json()["status"] == "cancelled"

    run_here(space, cancel_halfway)
    assert shares == [0, 0.5] and space.status == "cancelled" and len(stored()) == 2
    assert api.get(f"{path}/figures").status_code == 409

    again = finished(api, post(api, f"{path}/retry"), Space)
    assert again["title"] == "Mean of 2 sequences of Collins"
    assert list(api.get(f"{path}/figures").json()["spaces"]) == ["gabor"]
    assert [post(api, f"{path}/{act}").status_code for act in ("cancel", "retry")] == [409, 409]
    assert api.delete(path).status_code == 204 and len(stored()) == 2


def test_a_persons_sequences_are_exported_and_erased_with_them(api, collins, stored):
    hers, hoppers = added(api, collins), added(api, enrolled("hopper"), "hopper")
    own, mixed, others = (built(api, *ids)["id"] for ids in ([hers], [hers, hoppers], [hoppers]))
    send(api, collins, turn_video())

    archive = zipfile.ZipFile(download(api, f"/api/people/{collins}/export.zip"))
    assert {name for name in archive.namelist() if name.startswith("poses/")} == {
        f"poses/sequence-{hers}.npz",
        f"poses/eigenspace-{own}.npz",
    }
    [facts] = json.loads(archive.read("poses.json"))
    assert len(np.load(archive.open(f"poses/sequence-{hers}.npz"))["heads"]) == facts["frames"]

    assert api.delete(f"/api/people/{collins}").status_code == 204
    assert [each["id"] for each in api.get(SEQUENCES).json()["items"]] == [hoppers]
    assert api.get(f"{SPACES}/{own}").status_code == 404 and len(stored()) == 2
    run_here(Space.objects.get(pk=mixed))
    rebuilt, alone = (api.get(f"{SPACES}/{each}/figures").json() for each in (mixed, others))
    assert rebuilt == alone


def test_a_backup_holds_sequences_and_eigenspaces(api, collins, stored, tmp_path):
    sequence = added(api, collins)
    path = f"{SPACES}/{built(api, sequence)['id']}"
    paths = [path, f"{path}/figures", f"{path}/projections/{sequence}"]
    before = [api.get(each).json() for each in paths]
    back_up(tmp_path / "backup.zip")
    api.delete(f"{SEQUENCES}/{sequence}")
    assert stored() == []
    restore(tmp_path / "backup.zip", replace=True)
    assert [api.get(each).json() for each in paths] == before


def test_celery_builds_on_postgresql_and_an_erasure_leaves_no_file(cluster):
    def ended(path, **request):
        job = cluster.api.post(path, **request).raise_for_status().json()
        return uploading.finished(cluster, f"{path}/{job['id']}")

    person = cluster.enroll("Collins", "collins")
    good, still = (
        ended(SEQUENCES, data={"person_id": person}, files={"file": turn_video(reach=reach)})
        for reach in (65, 5)
    )
    assert (good["status"], still["status"]) == ("done", "failed")
    assert ended(SPACES, json={"sequences": [good["id"]]})["status"] == "done"
    folder = cluster.data / "files/poses"
    wait_until(lambda: not list(folder.glob("*.video")), "the refused video to go")
    assert cluster.api.get(f"/api/people/{person}/export.zip").is_success
    cluster.api.delete(f"/api/people/{person}").raise_for_status()
    assert not list(folder.iterdir()) and not cluster.api.get(SPACES).json()["items"]


def test_an_erasure_during_a_build_leaves_no_file(api, collins, stored, monkeypatch):
    space = Space.objects.get(pk=post(api, SPACES, sequences=[added(api, collins)]).json()["id"])
    read = spaces.heads_of

    def read_then_erase(sequence):
        heads = read(sequence)
        api.delete(f"/api/people/{collins}")
        return heads

    monkeypatch.setattr(spaces, "heads_of", read_then_erase)
    run_here(space)
    assert stored() == [] and not Space.objects.exists()


def test_a_frames_face_is_placed_in_the_generic_eigenspace(api):
    def place(picture, **fields):
        jpeg = ContentFile(cv2.imencode(".jpg", picture)[1].tobytes(), "frame")
        return api.post(f"{SPACES}/generic/placement", {"frame": jpeg, **fields})

    right, left = (place(turned("collins", yaw)).json()["face"] for yaw in (-45, 45))
    assert right["yaws"] < [0] < left["yaws"]
    assert right["spaces"]["gabor"]["yaws"] < left["spaces"]["gabor"]["yaws"]
    wall, box = backdrop(320, 240), {"x": 100, "y": 60, "w": 90, "h": 120, "yaw": 12, "roll": 0}
    assert place(wall).json() == {"face": None}
    tracked = place(wall, face=json.dumps(box)).json()["face"]
    assert tracked["yaws"] == [12]
    frontal = place(turned("collins", 0)).json()["face"]
    assert tracked["spaces"]["gabor"]["distances"] > frontal["spaces"]["gabor"]["distances"]
    for wrong in ("{", json.dumps(box | {"h": 0}), json.dumps(box | {"x": float("nan")})):
        assert place(wall, face=wrong).status_code == 422
    broken = api.post(f"{SPACES}/generic/placement", {"frame": ContentFile(b"text", "frame")})
    assert broken.status_code == 422 and "not a JPEG" in broken.json()["detail"]


@pytest.mark.parametrize("path", ["x/figures", "9" * 30 + "/figures", "generic/projections/²"])
def test_what_does_not_exist_is_not_found(api, path):
    assert api.get(f"{SPACES}/{path}").status_code == 404

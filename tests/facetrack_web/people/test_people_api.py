import io
import json
import zipfile
from urllib.parse import quote

import cv2
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from enrollment.models import Person
from tests.enrollment.uploads import couple, first_photo, jpeg, second_photo
from tests.samples import backdrop, scene


@pytest.fixture
def client(client_as):
    return client_as("administrator")


def post(client, path, content, **fields):
    # The declared name and type are wrong on purpose: only the content counts.
    return client.post(
        path, {"photo": SimpleUploadedFile("a.txt", content, "text/plain"), **fields}
    )


def enroll(client, name, content, **fields):
    return post(client, "/api/people", content, **{"name": name, "consent": "true", **fields})


def test_a_person_from_enrollment_to_erasure(client):
    person_id = enroll(client, "Eileen", first_photo("collins")).json()["id"]
    path = f"/api/people/{person_id}"
    added = post(client, f"{path}/photos", second_photo("collins")).json()
    renamed = client.patch(path, {"name": "<b>É</b>"}, "application/json").json()

    assert (renamed["name"], renamed["consent_by"]) == ("<b>É</b>", "administrator")
    assert [photo["usable"] for photo in renamed["photos"]] == [True, True]
    assert client.get(renamed["thumbnail"])["Content-Type"] == "image/jpeg"
    assert b"&lt;b&gt;" in client.get(f"/people/{person_id}/").content
    assert client.delete(f"/api/photos/{added['photo_id']}").status_code == 204
    assert client.get(path).json()["photo_count"] == 1

    assert client.delete(path).status_code == 204
    for gone in (path, renamed["thumbnail"], renamed["photos"][0]["url"]):
        assert client.get(gone).status_code == 404
    log = client.get("/api/audit", {"person_id": person_id}).json()["items"]
    assert [e["action"] for e in log] == ["erase", "remove_photo", "rename", "add_photo", "enroll"]
    assert {(e["user_name"], e["person_name"]) for e in log} == {("administrator", None)}


@pytest.mark.parametrize(
    ("content", "fields", "status", "cause"),
    [
        (first_photo("collins"), {"consent": "false"}, 422, "Consent"),
        (first_photo("collins"), {"name": " "}, 422, "name is empty"),
        (jpeg(backdrop()), {}, 422, "No face"),
        (couple(), {}, 409, "2 faces"),
    ],
    ids=["consent", "name", "no face", "two faces"],
)
def test_a_refusal_names_its_cause(client, content, fields, status, cause):
    answer = enroll(client, content=content, **{"name": "Someone", **fields})
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)
    assert client.get("/api/people").json()["items"] == []


def test_the_same_face_is_enrolled_again_but_pointed_out(client):
    first = enroll(client, "Sam", first_photo("hopper")).json()
    second = enroll(client, "Sam", first_photo("hopper")).json()
    assert second["id"] != first["id"]
    assert second["resembles"] == {"id": first["id"], "name": "Sam"}


def test_the_list_is_searched_and_paged_in_a_fixed_number_of_queries(
    client, django_assert_max_num_queries
):
    for number in range(30):
        Person.objects.create(name=f"{'Émile' if number % 2 else 'ada'} {number:02}")
    with django_assert_max_num_queries(5):
        page = client.get("/api/people", {"q": "emi", "limit": 10, "offset": 2}).json()
    assert (page["count"], page["items"][0]["name"], len(page["items"])) == (15, "Émile 05", 10)


GOOD = scene(("collins", 320, 240, 190))


@pytest.mark.parametrize(
    ("frame", "hints"),
    [
        (GOOD, []),
        (scene(("collins", 320, 240, 60)), ["closer"]),
        (GOOD // 5, ["more light"]),
        (cv2.blur(GOOD, (21, 21)), ["hold still"]),
    ],
    ids=["good", "far", "dark", "blurred"],
)
def test_hints_say_what_would_improve_a_frame(client, frame, hints):
    faces = post(client, "/api/portraits", jpeg(frame)).json()["faces"]
    [face] = [each for each in faces if each["prominent"]]
    assert face["hints"][:1] == hints


def test_a_frame_with_no_face_is_an_ordinary_answer(client):
    answer = post(client, "/api/portraits", jpeg(backdrop())).json()
    assert answer == {"faces": [], "problem": "No face was found in the photo."}


def test_an_export_holds_that_persons_data_alone_and_is_audited(client):
    enroll(client, "Grace", first_photo("hopper"))
    name = 'Zoë "李" =1+1'
    enrolled = enroll(client, name, first_photo("collins")).json()
    answer = client.get(f"/api/people/{enrolled['id']}/export.zip")

    assert answer["Content-Disposition"].endswith(quote(f"{name}.zip"))
    with pytest.warns(match="asynchronous"):
        archive = zipfile.ZipFile(io.BytesIO(b"".join(answer)))
    facts = json.loads(archive.read("person.json"))
    assert (facts["name"], facts["consent"]["confirmed_by"]) == (name, "administrator")
    assert [vector["photo"] for vector in facts["vectors"]] == [enrolled["photo_id"]]
    assert [path for path in archive.namelist() if "photos/" in path] == [
        facts["photos"][0]["file"]
    ]
    assert client.get("/api/audit").json()["items"][0]["action"] == "export"

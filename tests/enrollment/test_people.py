import errno
import io

import numpy as np
import PIL.Image
import pytest
from django.core.files.storage import default_storage
from django.db import connection

from enrollment import people
from enrollment.engine import current_engine
from enrollment.errors import DiskFull, Refusal
from enrollment.faces import SeveralFaces, find_faces
from enrollment.gallery import gallery_version, load_gallery
from enrollment.models import AuditEntry, Person, Photo
from tests.enrollment.uploads import (
    OPERATOR,
    add_photo,
    couple,
    enroll,
    first_photo,
    jpeg,
    second_photo,
    stored_files,
)
from tests.samples import backdrop, portrait, scene

pytestmark = pytest.mark.django_db


def assert_nothing_stored():
    assert not stored_files()
    assert not (Person.objects.exists() or Photo.objects.exists() or AuditEntry.objects.exists())
    assert gallery_version() == 0


def test_enrolling_records_consent_and_changes_the_gallery():
    person = enroll("Eileen", first_photo("collins")).person

    assert person.consent_by == "operator"
    assert gallery_version() > 0
    assert load_gallery(current_engine()).names == {person.pk: "Eileen"}
    assert list(AuditEntry.objects.values_list("action", "user_id", "person_id")) == [
        ("enroll", OPERATOR.user_id, person.pk)
    ]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (first_photo("collins"), {"consent": False}, "Consent"),
        (first_photo("collins"), {"face": 3}, "no face number 3"),
        (jpeg(backdrop()), {}, "No face"),
        (jpeg(scene(("hopper", 320, 240, 28))), {}, "too small"),
        (couple(), {}, "2 faces"),
        (b"", {}, "empty"),
        (first_photo("collins")[:900], {}, "broken"),
        (b"just some words", {}, "not a photo"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause_and_stores_nothing(content, options, cause):
    with pytest.raises(Refusal, match=cause):
        enroll("Someone", content, **options)
    assert_nothing_stored()


def test_of_several_faces_the_picked_one_is_enrolled():
    known = [enroll(who, first_photo(who)).person for who in ("collins", "hopper")]
    with pytest.raises(SeveralFaces):
        enroll("Someone", couple())

    for index, face in enumerate(find_faces(io.BytesIO(couple())).faces):
        assert enroll("Someone", couple(), face=index).resembles == known[face.box.x > 320]


def test_a_bystander_is_neither_enrolled_nor_stored():
    collins = enroll("Eileen", first_photo("collins")).person
    enrolled = enroll("Again", jpeg(scene(("collins", 260, 240, 150), ("hopper", 580, 120, 70))))

    assert enrolled.resembles == collins
    with enrolled.photo.picture.open("rb") as stored:
        assert len(find_faces(stored).faces) == 1


def test_a_different_face_resembles_no_one_and_may_share_the_name():
    first = enroll("Sam", first_photo("collins"), reuse=True)
    second = enroll("Sam", first_photo("hopper"), reuse=True)

    assert second.resembles is None
    assert second.person != first.person


def test_reuse_passes_over_a_known_file_and_adds_a_new_one_to_its_person():
    person = enroll("Zoë", first_photo("collins")).person
    again = enroll("Zoe\u0308", first_photo("collins"), reuse=True)
    other = enroll("Zoë", second_photo("collins"), reuse=True)

    assert (again.person, again.new_photo) == (person, False)
    assert (other.person, other.new_photo, other.resembles) == (person, True, None)
    assert not add_photo(person, second_photo("collins")).new_photo
    assert person.photos.count() == 2


@pytest.mark.parametrize("orientation", [6, None])
def test_a_sideways_photo_is_stored_upright_with_no_metadata(orientation):
    upright = enroll("Upright", first_photo("hopper"))
    exif = PIL.Image.Exif()
    exif[0x010F] = "SecretCameraMaker"
    exif.get_ifd(0x8825)[2] = (48.0, 51.0, 30.0)
    if orientation:
        exif[0x0112] = orientation
    file = io.BytesIO()
    PIL.Image.fromarray(np.rot90(portrait("hopper")[..., ::-1])).save(file, "JPEG", exif=exif)

    enrolled = enroll("Sideways", file.getvalue())

    assert enrolled.resembles == upright.person
    assert enrolled.photo.box == pytest.approx(upright.photo.box, abs=12)
    for path in stored_files():
        with PIL.Image.open(path) as stored:
            assert [segment for segment, _ in stored.applist] == ["APP0"]


@pytest.mark.parametrize(
    ("kind", "mode"), [("JPEG", "CMYK"), ("PNG", "P"), ("PPM", "L"), ("AVIF", "RGB")]
)
def test_other_formats_give_the_same_face(kind, mode):
    person = enroll("Grace", first_photo("hopper")).person
    file = io.BytesIO()
    PIL.Image.fromarray(portrait("hopper")[..., ::-1]).convert(mode).save(file, kind)
    assert enroll("Again", file.getvalue()).resembles == person


def test_a_face_that_fills_the_picture_is_enrolled():
    person = enroll("Grace", first_photo("hopper")).person
    assert enroll("Close", jpeg(portrait("hopper")[115:340, 165:360])).resembles == person


def test_a_photo_can_be_removed_unless_it_is_the_last(django_capture_on_commit_callbacks):
    first = enroll("Eileen", first_photo("collins"))
    second = add_photo(first.person, second_photo("collins"))
    assert len(load_gallery(current_engine()).vectors) == 2

    with django_capture_on_commit_callbacks(execute=True):
        people.remove_photo(first.photo, OPERATOR)
    with pytest.raises(Refusal, match="only photo"):
        people.remove_photo(second.photo, OPERATOR)

    assert len(load_gallery(current_engine()).vectors) == 1
    assert {path.name for path in stored_files()} == {n.split("/")[1] for n in second.photo.files}


def test_renaming_reaches_the_gallery():
    person = enroll("IMG_1234", first_photo("collins")).person
    version = gallery_version()
    people.rename(person, "Eileen", OPERATOR)

    assert gallery_version() > version
    assert load_gallery(current_engine()).names == {person.pk: "Eileen"}
    assert list(people.search("eil")) == [person]


def test_a_page_that_was_still_open_does_not_bring_an_erased_person_back():
    stale = enroll("Eileen", first_photo("collins")).person
    people.erase(Person.objects.get(), OPERATOR)

    with pytest.raises(Refusal, match="erased"):
        people.rename(stale, "Back", OPERATOR)
    with pytest.raises(Refusal, match="erased"):
        add_photo(stale, second_photo("collins"))
    assert not Person.objects.exists()


def test_a_disk_that_fills_after_the_first_file_keeps_neither(monkeypatch):
    save = default_storage.save

    def save_once(name, content):
        if stored_files():
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(name, content)

    monkeypatch.setattr(default_storage, "save", save_once)
    with pytest.raises(DiskFull):
        enroll("Eileen", first_photo("collins"))
    assert_nothing_stored()


@pytest.mark.django_db(transaction=True)
def test_a_full_database_refuses_clearly_and_keeps_no_file():
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count=1")  # SQLite raises this to the present size.
    try:
        with pytest.raises(DiskFull):
            for number in range(100):
                enroll(f"{number}".ljust(200, "𠀀"), first_photo("collins"))
    finally:
        connection.close()

    assert Person.objects.count() == Photo.objects.count() == len(stored_files()) / 2 == number

import getpass
import io
import os

import pytest
from django.core.management import CommandError, call_command

from enrollment import people
from enrollment.engine import current_engine
from enrollment.folders import photos_by_person
from enrollment.gallery import load_gallery
from enrollment.models import Person
from tests.enrollment.uploads import OPERATOR, couple, first_photo, jpeg, second_photo, write_files
from tests.samples import backdrop

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path):
    return lambda files: write_files(tmp_path / "photos", files)


def run(*paths):
    """The exit status and all that was printed."""
    output = io.StringIO()
    try:
        call_command("enroll", *map(str, paths), stdout=output, stderr=output)
    except SystemExit as exit:
        return exit.code, output.getvalue()
    return 0, output.getvalue()


def photo_counts():
    return sorted((person.name, person.photos.count()) for person in Person.objects.all())


def test_names_come_from_files_and_subfolders_and_strays_are_passed_over(folder):
    wanted = ["J. R. Smith", "Zoe\u0308.JPG", "Zoë/2020/a.png", "a_b.c.jpeg", "Dr. No.jpg/1.jpg"]
    strays = [".DS_Store", "Zoë/Thumbs.db", "._a_b.c.jpeg", "__MACOSX/x.jpg", "Empty/desktop.ini"]
    groups = photos_by_person([folder(dict.fromkeys(wanted + strays, b""))])

    assert {group.name: len(group.files) for group in groups} == {
        "J. R. Smith": 1,
        "Zoe\u0308": 2,
        "a_b.c": 1,
        "Dr. No.jpg": 1,
    }


def test_a_second_run_adds_only_what_is_new_even_after_a_rename(folder):
    photos = folder({"Grace.txt": first_photo("hopper"), "Eileen/b.jpg": first_photo("collins")})
    assert run(photos) == (0, "New people: 2. New photos: 2. Already enrolled: 0. Refused: 0.\n")
    assert Person.objects.first().consent_by == f"{getpass.getuser()} (command line)"

    people.rename(Person.objects.get(name="Eileen"), "Commander", OPERATOR)
    folder({"Eileen/a.jpg": second_photo("collins")})
    assert "New people: 0. New photos: 1." in run(photos)[1]
    assert "Already enrolled: 4." in run(photos, photos / "Grace.txt")[1]
    assert photo_counts() == [("Commander", 2), ("Grace", 1)]


def test_each_refusal_is_reported_and_the_rest_are_enrolled(folder):
    photos = folder(
        {
            "A wall.jpg": jpeg(backdrop()),
            "Both.jpg": couple(),
            "Eileen/1.jpg": b"",
            "Eileen/2.jpg": first_photo("collins"),
            "Twin.jpg": second_photo("collins"),
        }
    )
    status, output = run(photos / "missing.jpg", photos)

    assert status == 1
    for line in [
        "missing.jpg: It cannot be read",
        "A wall.jpg: No face",
        "1.jpg: The file is empty",
    ]:
        assert line in output
    assert "Both.jpg: The photo shows 2 faces" in output
    assert "Twin.jpg: Enrolled, but it looks like Eileen" in output
    assert photo_counts() == [("Eileen", 1), ("Twin", 1)]


def test_a_pipe_and_a_link_back_to_the_folder_do_not_hang_it(folder):
    photos = folder({"Eileen/1.jpg": first_photo("collins")})
    os.mkfifo(photos / "Pipe.jpg")
    (photos / "Eileen/loop").symlink_to(photos / "Eileen")

    assert "Pipe.jpg: It is not a file" in run(photos)[1]
    assert photo_counts() == [("Eileen", 1)]


def test_it_rebuilds_the_gallery_after_a_change_of_engine(folder, settings):
    run(folder({"Grace.jpg": first_photo("hopper")}))
    settings.FACETRACK_ENGINE = "subspace"
    run(folder({"Eileen.jpg": first_photo("collins")}) / "Eileen.jpg")
    assert sorted(load_gallery(current_engine()).names.values()) == ["Eileen", "Grace"]


def test_a_folder_with_no_photos_is_an_error(folder):
    with pytest.raises(CommandError, match="no photos"):
        run(folder({".DS_Store": b"x"}))

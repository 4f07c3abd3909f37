from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from enrollment.errors import Refusal
from enrollment.models import Person, Photo
from facetrack_web.operations.backup.archive import back_up, restore
from tests.harness.contents import NAME, fill

in_process = pytest.mark.django_db(transaction=True)


def state(product, ids):
    """What the API says of everything that `fill` made."""
    paths = [
        "/api/people/{person_id}",
        "/api/photos/{photo_id}/picture.jpg",
        "/api/sightings/{sighting_id}",
        "/api/sightings/{sighting_id}/thumbnail",
        "/api/videos/{video_id}/faces.csv",
        "/api/videos/{video_id}/original",
        "/api/audit",
    ]
    return [product.api.get(path.format(**ids)).raise_for_status().content for path in paths]


def contents(backup):
    with ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_running_installation_moves_to_postgresql_and_back(
    product, new_product, postgres, tmp_path
):
    ids = fill(product)
    erased = product.enroll("Grace Hopper", "hopper")
    product.api.delete(f"/api/people/{erased}")
    product.run("backup", tmp_path / "from-sqlite.zip")

    moved = new_product(DATABASE_URL=postgres.new_database())
    moved.run("restore", tmp_path / "from-sqlite.zip")
    moved.run("backup", tmp_path / "from-postgresql.zip")
    returned = new_product()
    returned.run("restore", tmp_path / "from-postgresql.zip")
    returned.run("backup", tmp_path / "returned.zip")
    # The manifests differ by the id that the restore's own scrub has used up.
    returned, original = (
        contents(tmp_path / name) | {"facetrack-backup.json": b""}
        for name in ("returned.zip", "from-sqlite.zip")
    )
    assert returned == original

    moved.token = product.token
    assert state(moved.start(), ids) == state(product, ids)
    assert NAME.encode() in state(moved, ids)[4]
    assert moved.enroll("Grace Hopper", "hopper") > erased


def add_person(name):
    person = Person.objects.create(name=name)
    file = default_storage.save(f"photos/{person.pk}.jpg", ContentFile(b"pixels"))
    Photo.objects.create(person=person, picture=file, thumbnail=file, box=[0, 0, 1, 1])
    return file


@pytest.fixture
def backup(settings, tmp_path):
    """Holds Ada. Afterwards she is erased, and the installation holds Bob."""
    settings.MEDIA_ROOT = tmp_path / "files"
    file = add_person("Ada")
    back_up(tmp_path / "backup.zip")
    Person.objects.all().delete()
    default_storage.delete(file)
    add_person("Bob")
    return tmp_path / "backup.zip"


def assert_holds_only(name):
    photo = Photo.objects.get()
    assert photo.person.name == name
    assert default_storage.listdir("photos")[1] == [f"{photo.person_id}.jpg"]


@in_process
def test_restoring_replaces_data_only_when_told_to(backup):
    with pytest.raises(Refusal, match="--replace"):
        restore(backup, replace=False)
    assert_holds_only("Bob")
    restore(backup, replace=True)
    assert_holds_only("Ada")


@in_process
@pytest.mark.parametrize(
    ("entry", "content", "cause"),
    [
        ("tables/enrollment.Photo.jsonl", b"[1, 2", "damaged"),
        ("tables/enrollment.Person.jsonl", b"", "damaged"),
        ("files/../outside.jpg", b"pixels", "damaged"),
        ("facetrack-backup.json", b'{"columns": {}}', "Another version"),
    ],
)
def test_a_bad_backup_changes_nothing(backup, entry, content, cause):
    entries = contents(backup) | {entry: content}
    with ZipFile(backup, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    with pytest.raises(Refusal, match=cause):
        restore(backup, replace=True)
    assert_holds_only("Bob")
    assert not (backup.parent / "outside.jpg").exists()


@in_process
def test_a_backup_that_is_cut_short_is_refused(backup):
    backup.write_bytes(backup.read_bytes()[:-30])
    with pytest.raises(Refusal, match="damaged"):
        restore(backup, replace=True)

import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from enrollment import people
from enrollment.files import storing_jpegs
from enrollment.models import AuditEntry, DiscardedFile, PendingScrub, Person, Vector
from enrollment.signals import erasing
from enrollment.tasks import finish_what_was_left
from tests.enrollment.uploads import OPERATOR, enroll, files_holding, first_photo, stored_files

pytestmark = pytest.mark.django_db(transaction=True)


def database_files_holding(*secrets):
    return files_holding(Path(connection.settings_dict["NAME"]).parent, *secrets)


def test_erasing_removes_the_files_that_other_apps_name_and_spares_other_people():
    erased, kept = (enroll(who, first_photo(who)) for who in ("collins", "hopper"))
    person_id = erased.person.pk
    with storing_jpegs("elsewhere", b"a sighting") as theirs:
        pass

    def name_files(person, **_):
        assert person.photos.exists()
        return theirs

    erasing.connect(name_files)
    try:
        people.erase(erased.person, OPERATOR)
    finally:
        erasing.disconnect(name_files)

    assert {str(path) for path in stored_files()} == set(
        map(default_storage.path, kept.photo.files)
    )
    assert Vector.objects.get().photo == kept.photo
    assert AuditEntry.objects.get(action="erase").person_id == person_id


def test_no_name_survives_in_pages_that_were_split_and_merged():
    """With `secure_delete` alone, a few of these names stay in the file."""
    chance = random.Random(1)
    names = [f"Q{chance.getrandbits(64):016x}" + "x" * chance.randrange(99) for _ in range(3000)]
    everyone = Person.objects.bulk_create(Person(name=name, search_key=name) for name in names)
    chance.shuffle(everyone)
    kept, (*deleted, last) = everyone[:750], everyone[750:]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany("DELETE FROM enrollment_person WHERE id=%s", [[p.pk] for p in deleted])
    people.erase(last, OPERATOR)

    database = Path(connection.settings_dict["NAME"])
    content = b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*"))
    assert set(re.findall(b"Q[0-9a-f]{16}", content)) == {p.name[:17].encode() for p in kept}


def test_housekeeping_finishes_a_scrub_that_a_long_reader_blocked():
    person = Person.objects.create(name="Unforgettable")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM enrollment_person").fetchall()
        connection.cursor().execute("PRAGMA busy_timeout=50")
        people.erase(person, OPERATOR)
        connection.close()
        assert database_files_holding(b"Unforgettable")
        reader.rollback()

        PendingScrub.objects.update(due=timezone.now())
        finish_what_was_left()
        assert not database_files_holding(b"Unforgettable")
    assert not PendingScrub.objects.exists()


def test_housekeeping_deletes_the_files_of_a_save_that_was_killed(monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(default_storage, "delete", lambda name: None)
        with pytest.raises(SystemExit), storing_jpegs("people", b"a face"):
            raise SystemExit

    finish_what_was_left()
    assert stored_files(), "a save that may still be under way is left alone"
    DiscardedFile.objects.update(due=timezone.now())
    finish_what_was_left()
    assert not stored_files()

"""Storing, searching, correcting and expiring sightings."""

import csv
import dataclasses
import io
import json
import time
import uuid
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from enrollment.models import Person
from facetrack_web.live import history, sightings
from facetrack_web.live.models import Camera, Sighting
from facetrack_web.live.privacy import expire_sightings
from facetrack_web.live.worker.recorder import Recorder
from facetrack_web.live.worker.track_log import TrackReport
from tests.facetrack_web.live.streaming import jpeg_of
from tests.samples import portrait
from tracking.results import Verdict

pytestmark = pytest.mark.django_db(transaction=True)


def person(name):
    return Person.objects.create(name=name)


def seen(hours_ago=0.0, picture=b"picture", **fields):
    moment = timezone.now() - timedelta(hours=hours_ago)
    return Sighting.objects.create(
        **{"track": 1, "confidence": 0.9, "first_seen": moment, "last_seen": moment, **fields},
        thumbnail=default_storage.save(f"sightings/{uuid.uuid4()}.jpg", ContentFile(picture)),
    )


def listed(client, **filters):
    return [item["id"] for item in client.get("/api/sightings", filters).json()["items"]]


def exported(client, **filters):
    async def read(response):
        return b"".join([chunk async for chunk in response])

    content = async_to_sync(read)(client.get("/api/sightings.csv", filters))
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_list_and_the_export_are_filtered_alike_and_newest_first(client_as):
    client, ada = client_as("viewer"), person("Ada")
    door, yard = (Camera.objects.create(name=name) for name in ("Door", "Yard"))
    old = seen(5, person=ada, camera=door).pk
    now = seen(0, person=ada, camera=yard, open_until=timezone.now() + timedelta(hours=1)).pk
    stranger = seen(2, camera=door, open_until=timezone.now() - timedelta(hours=1)).pk
    three_hours_ago = (timezone.now() - timedelta(hours=3)).isoformat()
    for filters, expected in [
        ({}, [now, stranger, old]),
        ({"person_id": ada.pk}, [now, old]),
        ({"camera_id": door.pk}, [stranger, old]),
        ({"person_id": ada.pk, "camera_id": door.pk}, [old]),
        ({"unknown": True}, [stranger]),
        ({"present": True}, [now]),
        ({"since": three_hours_ago}, [now, stranger]),
        ({"until": three_hours_ago}, [old]),
    ]:
        assert listed(client, **filters) == expected
        assert [int(row["id"]) for row in exported(client, **filters)] == expected


def test_an_export_in_several_queries_has_each_row_once_and_names_as_text(client_as, monkeypatch):
    monkeypatch.setattr(sightings, "_ROWS_A_QUERY", 3)
    formula, moment = person("=1+1"), timezone.now()
    ids = [seen(person=formula, first_seen=moment - timedelta(n // 4)).pk for n in range(10)]
    rows = exported(client_as("viewer"))
    assert sorted(int(row["id"]) for row in rows) == ids
    assert {row["name"] for row in rows} == {"'=1+1"}


def test_a_correction_needs_a_real_person(client_as):
    client, ada, address = client_as("operator"), person("Ada"), f"/api/sightings/{seen().pk}"

    def correct(person_id):
        return client.patch(address, {"person_id": person_id}, "application/json")

    assert correct(ada.pk).json().items() >= {"name": "Ada", "corrected": True}.items()
    assert "no such person" in correct(ada.pk + 1).text
    assert client.get(address).json()["name"] == "Ada"
    assert correct(None).json()["name"] == ""


def test_enrolling_from_a_sighting_needs_consent_and_a_face(client_as):
    client = client_as("operator")

    def enroll(picture, consent):
        address = f"/api/sightings/{seen(picture=picture).pk}/enroll"
        return client.post(address, {"name": "Grace", "consent": consent}, "application/json")

    assert "consent" in enroll(jpeg_of("hopper"), False).text.lower()
    assert "no face" in enroll(jpeg_of(None), True).text.lower()
    assert not Person.objects.exists()
    assert enroll(jpeg_of("hopper"), True).json()["person_id"] == Person.objects.get().pk


def test_sightings_expire_with_their_pictures(settings):
    ada, lease = person("Ada"), timezone.now() + timedelta(hours=1)
    kept = [
        seen(23),
        seen(29 * 24, person=ada),
        seen(48, last_seen=timezone.now()),
        seen(48, open_until=lease),
    ]
    expired = [seen(25), seen(31 * 24, person=ada), seen(25, open_until=lease - timedelta(1))]
    expire_sightings()
    assert set(Sighting.objects.all()) == set(kept)
    assert all(default_storage.exists(each.thumbnail.name) for each in kept)
    assert not any(default_storage.exists(each.thumbnail.name) for each in expired)

    settings.SIGHTING_DAYS, settings.UNKNOWN_SIGHTING_HOURS = 1, 1
    expire_sightings()
    assert set(Sighting.objects.all()) == set(kept[2:])


class RunningTrack:
    def __init__(self):
        self.recorder = Recorder()
        camera, now = Camera.objects.create(name="Door").pk, time.time()
        self.last = TrackReport(
            uuid.uuid4(), camera, 1, now, now, Verdict(), frozenset(), portrait("hopper"), False
        )

    def report(self, person_id=None, has_ended=False):
        """The kinds of event that it causes."""
        self.last = dataclasses.replace(
            self.last,
            verdict=Verdict(person_id, "", 0.9),
            ever_named=self.last.ever_named | {person_id} - {None},
            has_ended=has_ended,
        )
        self.recorder.add([self.last])
        self.recorder.write()
        return [json.loads(event)["type"] for event in self.recorder.take_events()]


def test_a_tracker_does_not_overrule_a_correction():
    track, ada, grace = RunningTrack(), person("Ada"), person("Grace")
    assert track.report() == ["arrival"]
    sightings.correct(Sighting.objects.get(), grace.pk)
    assert track.report(ada.pk, has_ended=True) == ["departure"]
    assert Sighting.objects.get().person == grace


def test_a_reader_follows_a_thumbnail_that_has_just_been_replaced():
    track = RunningTrack()
    track.report()
    read_earlier = Sighting.objects.get()
    track.last = dataclasses.replace(track.last, thumbnail=portrait("collins"))
    track.report(has_ended=True)
    assert not default_storage.exists(read_earlier.thumbnail.name)
    with history.open_thumbnail(read_earlier) as thumbnail:
        assert thumbnail.read(2) == b"\xff\xd8"


def test_a_deleted_sighting_of_a_running_track_stays_deleted():
    track, ada = RunningTrack(), person("Ada")
    track.report(ada.pk)
    sightings.delete(Sighting.objects.all())
    assert track.report(None) + track.report(ada.pk) + track.report(ada.pk, has_ended=True) == []
    assert not Sighting.objects.exists()


def test_an_erased_person_loses_even_a_nameless_sighting_until_enrolled_again():
    track, ada = RunningTrack(), person("Ada")
    track.report(ada.pk)
    assert track.report(None) == ["update"]
    picture = Sighting.objects.get().thumbnail.name
    ada.delete()
    assert track.report(None) + track.report(None) == []
    assert not Sighting.objects.exists()
    assert not default_storage.exists(picture)

    assert track.report(person("Ada").pk) == ["arrival"]
    assert Sighting.objects.get().person.name == "Ada"

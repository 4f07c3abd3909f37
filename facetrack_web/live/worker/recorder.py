"""Stores tracks as sightings, while they are still running."""

import json
import threading
import time
import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import cv2
from django.utils import timezone

from enrollment.files import discard, storing_jpegs
from enrollment.models import Person
from facetrack_web.live import sightings
from facetrack_web.live.models import Camera, Sighting
from facetrack_web.live.schemas import SightingOut
from facetrack_web.live.worker.track_log import TrackReport
from tracking.arrays import Image

FOLDER = "sightings"
LEASE = timedelta(seconds=8)
RENEWAL_SECONDS = 2.0
THUMBNAIL_SECONDS = 3.0
# Bounds the memory that an outage of the database can take.
MAX_PENDING = 1000


@dataclass
class _Stored:
    pk: int
    person_id: int | None
    """The tracker's last verdict, which a correction does not change."""
    thumbnail: Image
    stored_at: float


class Recorder:
    """`write` runs on a thread of its own, so that no frame waits for the database."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pending: dict[uuid.UUID, TrackReport] = {}
        self._adopted: set[int] = set()
        self._stored: dict[uuid.UUID, _Stored] = {}
        self._deleted: dict[uuid.UUID, int | None] = {}
        """Running tracks whose sighting was erased or deleted, and who they were taken for."""
        self._renewed_at = 0.0
        self._events: list[str] = []

    def add(self, reports: list[TrackReport]) -> None:
        with self._lock:
            for report in reports:
                is_known = report.key in self._pending or report.key in self._stored
                if is_known or len(self._pending) < MAX_PENDING:
                    self._pending[report.key] = report

    def adopt(self, camera: int) -> None:
        """This worker now has the camera, so what another one left open there is over."""
        self._adopted.add(camera)

    def take_events(self) -> list[str]:
        events, self._events = self._events, []
        return events

    def write(self) -> None:
        """If this fails, what was not written stays pending."""
        for camera in self._adopted.copy():
            self._close_abandoned(camera)
            self._adopted.discard(camera)
        with self._lock:
            reports = list(self._pending.values())
        named = {person for report in reports for person in report.ever_named}
        erased = named - set(Person.objects.filter(pk__in=named).values_list("pk", flat=True))
        for report in reports:
            if report.ever_named & erased and report.verdict.person_id in {None, *erased}:
                self._erase(report)
            elif self._has_news(report):
                self._store(report)
            with self._lock:
                if self._pending[report.key] is report:
                    del self._pending[report.key]
            if report.has_ended:
                self._stored.pop(report.key, None)
                self._deleted.pop(report.key, None)
        if time.monotonic() - self._renewed_at >= RENEWAL_SECONDS:
            self._renew([report for report in reports if report.key in self._stored])

    def _has_news(self, report: TrackReport) -> bool:
        if report.key in self._deleted:
            # Only a new name brings it back, as when an erased person is enrolled again.
            return report.verdict.person_id not in {None, self._deleted[report.key]}
        stored = self._stored.get(report.key)
        if stored is None or report.has_ended or stored.person_id != report.verdict.person_id:
            return True
        is_due = time.monotonic() - stored.stored_at >= THUMBNAIL_SECONDS
        return is_due and report.thumbnail is not stored.thumbnail

    def _store(self, report: TrackReport) -> None:
        stored = self._stored.get(report.key)
        is_new_view = stored is None or report.thumbnail is not stored.thumbnail
        with _storing(report.thumbnail if is_new_view else None) as files:
            if stored is None:
                sighting = _new_sighting(report)
            elif found := Sighting.objects.select_for_update().filter(pk=stored.pk).first():
                sighting = found
            else:
                discard(files)
                self._forget(report.key, report.verdict.person_id or stored.person_id)
                return
            was_present, earlier_person = sighting.open_until is not None, sighting.person_id
            if files:
                discard([str(sighting.thumbnail)])
                sighting.thumbnail = files[0]
            if not sighting.corrected:
                sighting.person_id = report.verdict.person_id
                sighting.confidence = report.verdict.confidence
            sighting.last_seen = _moment(report.last_seen)
            sighting.open_until = None if report.has_ended else timezone.now() + LEASE
            sighting.save()
            news = {
                "arrival": stored is None,
                "update": stored is not None and sighting.person_id != earlier_person,
                "departure": report.has_ended and (was_present or stored is None),
            }
            events = [_event(kind, sighting) for kind, happened in news.items() if happened]
        self._stored[report.key] = _Stored(
            sighting.pk, report.verdict.person_id, report.thumbnail, time.monotonic()
        )
        self._deleted.pop(report.key, None)
        self._events += events

    def _erase(self, report: TrackReport) -> None:
        """Erasing a person misses a row that did not bear their name at that moment."""
        if stored := self._stored.get(report.key):
            sightings.delete(Sighting.objects.filter(pk=stored.pk, person=None))
        self._forget(report.key, None)

    def _forget(self, key: uuid.UUID, person_id: int | None) -> None:
        self._stored.pop(key, None)
        self._deleted[key] = person_id

    def _renew(self, reports: list[TrackReport]) -> None:
        rows = [
            Sighting(
                pk=self._stored[report.key].pk,
                last_seen=_moment(report.last_seen),
                open_until=timezone.now() + LEASE,
            )
            for report in reports
        ]
        Sighting.objects.bulk_update(rows, ["last_seen", "open_until"])
        self._renewed_at = time.monotonic()

    def _close_abandoned(self, camera: int) -> None:
        own = {stored.pk for stored in self._stored.values()}
        unclosed = Sighting.objects.filter(open_until__isnull=False).order_by()
        # Not filtered by camera in SQL, which would tempt the planner with the far larger index.
        rows = [row for row in unclosed if row.camera_id == camera and row.pk not in own]
        for row in rows:
            row.open_until = None
            if Sighting.objects.filter(pk=row.pk).update(open_until=None):
                self._events.append(_event("departure", row))


def _storing(thumbnail: Image | None) -> AbstractContextManager[list[str]]:
    if thumbnail is None:
        return storing_jpegs(FOLDER)
    jpeg = cv2.imencode(".jpg", thumbnail, [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    return storing_jpegs(FOLDER, jpeg.tobytes())


def _new_sighting(report: TrackReport) -> Sighting:
    camera = Camera.objects.filter(pk=report.camera).first()
    return Sighting(camera=camera, track=report.track, first_seen=_moment(report.first_seen))


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _event(kind: str, sighting: Sighting) -> str:
    described = SightingOut.from_orm(sighting).model_dump(mode="json")
    return json.dumps({"type": kind, "sighting": described})

"""List pages and API lists on a large installation: python -m benchmarks.lists [--postgres]

It fills an empty installation with made-up rows, starts it, and asks as a logged-in browser.
"""

import argparse
import itertools
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django
import httpx
import numpy as np

from facetrack_web.environment import prepare_process
from tests.harness.product import Product
from tests.harness.services import PostgresServer

TARGET_MS = 200
REPEATS = 7
CAMERAS, VIDEOS = 16, 1000
# Person 1 and camera 1 have this share of the sightings, and so do unknown people.
BUSY_SHARE = 0.2
SYLLABLES = ["an", "bel", "cor", "da", "el", "fi", "go", "ha", "jo", "lu", "ma", "né", "ri", "zo"]
NOW = datetime.now(UTC)


def add_people(count: int, chance: random.Random) -> None:
    from enrollment.engine import current_engine
    from enrollment.faces import cut_face
    from enrollment.gallery import save_vectors
    from enrollment.models import AuditEntry, Person, Photo
    from enrollment.names import search_key
    from tests.samples import PORTRAITS
    from tracking.identity.embedder import unit

    def word() -> str:
        return "".join(chance.choices(SYLLABLES, k=3)).title()

    names = [f"{word()} {word()}" for _ in range(count)]
    people = Person.objects.bulk_create(Person(name=n, search_key=search_key(n)) for n in names)
    photos = Photo.objects.bulk_create(Photo(person=each, box=[0, 0, 1, 1]) for each in people)
    AuditEntry.objects.bulk_create(AuditEntry(action="enroll", person_id=p.pk) for p in people)
    with PORTRAITS["hopper"].open("rb") as photo:
        length = len(cut_face(photo).vector)
    vectors = unit(np.random.default_rng(0).normal(size=(count, length)))
    by_photo = {photo.pk: vector for photo, vector in zip(photos, vectors, strict=True)}
    save_vectors(current_engine().stamp, by_photo)


def add_sightings(count: int, people: int, chance: random.Random) -> None:
    """Evenly over 29 days, but unknown people only in the last hours, so that none expires."""
    from django.db import connection

    from facetrack_web.live.models import Camera, Sighting

    Camera.objects.bulk_create(Camera(name=f"Camera {n + 1}") for n in range(CAMERAS))

    def pick(among: int) -> int:
        return 1 if chance.random() < BUSY_SHARE else chance.randint(1, among)

    def rows() -> Iterator[tuple[object, ...]]:
        for number in range(count):
            known = chance.random() >= BUSY_SHARE
            age = timedelta(hours=29 * 24 if known else 20) * (1 - number / count)
            seen = connection.ops.adapt_datetimefield_value(NOW - age)
            thumbnail = f"sightings/{number:032x}.jpg"
            yield pick(CAMERAS), number, pick(people) if known else None, seen, seen, thumbnail

    insert = (
        f"INSERT INTO {Sighting._meta.db_table} (camera_id, track, person_id, first_seen, "
        "last_seen, thumbnail, confidence, corrected) VALUES (%s, %s, %s, %s, %s, %s, 0.99, false)"
    )
    remaining = rows()
    with connection.cursor() as cursor:
        while batch := list(itertools.islice(remaining, 10_000)):
            cursor.executemany(insert, batch)


def add_videos(people: int, chance: random.Random) -> None:
    from facetrack_web.videos.models import Track, Video

    done = {"status": "done", "size": 1, "sizes": [[0, 640, 480]], "rate": 25}
    videos = Video.objects.bulk_create(Video(name=f"{n}.mp4", **done) for n in range(VIDEOS))
    seen = {"confidence": 1, "first_seen": 0, "last_seen": 1, "faces": 25}
    Track.objects.bulk_create(
        Track(video=video, number=number, person_id=person, **seen)
        for video in videos
        for number, person in enumerate([1, chance.randint(1, people), None] * 4)
    )


def fill(product: Product, people: int, sightings: int) -> None:
    os.environ.update(product.environment)
    prepare_process()
    django.setup()
    from django.db import connection, transaction

    from facetrack_web.operations.schema import migrate_if_needed

    migrate_if_needed()
    chance = random.Random(0)
    with transaction.atomic():
        add_people(people, chance)
        add_sightings(sightings, people, chance)
        add_videos(people, chance)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have by then.
    connection.close()


def requests(people: int, sightings: int) -> dict[str, list[str]]:
    """Each page is a frame that then calls one of the lists."""
    since, until = ((NOW - timedelta(days=days)).strftime("%FT%TZ") for days in (20, 10))
    searches = ["", "q=ma", "q=zoneri+an", "q=nobody", f"offset={people - 50}", "limit=500"]
    filters = [
        "",
        f"offset={sightings - 50}",
        "limit=500",
        "person_id=1",
        "person_id=2",
        "camera_id=1",
        "person_id=1&camera_id=1",
        "unknown=true",
        "unknown=true&camera_id=2",
        "present=true",
        f"since={since}&until={until}",
        f"person_id=1&camera_id=2&since={since}&until={until}",
    ]
    pages = "/ /cameras/ /people/ /people/1/ /people/audit/ /history/ /videos/ /pose/"
    videos = "videos videos?q=ma videos?person_id=1 videos?limit=500"
    poses = "pose/sequences pose/eigenspaces"
    others = f"{videos} {poses} cameras trackers users tokens gallery audit audit?person_id=1"
    return {
        "pages": pages.split(),
        "people": [f"/api/people?{query}" for query in searches],
        "sightings": [f"/api/sightings?{query}" for query in filters],
        "other lists": [f"/api/{name}" for name in others.split()],
    }


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def time_list(browser: httpx.Client, path: str) -> float:
    times = [milliseconds(lambda: browser.get(path).raise_for_status()) for _ in range(REPEATS)]
    print(f"{statistics.median(times):6.0f} {max(times):7.0f}  {path}", flush=True)
    return max(times)


def time_changes(product: Product) -> None:
    product.enroll("Grace Hopper", "hopper")  # The first one also loads the networks.
    print(f"Enrolling: {milliseconds(lambda: product.enroll('Eileen Collins', 'collins')):.0f} ms")
    erasing = milliseconds(lambda: product.api.delete("/api/people/2").raise_for_status())
    print(f"Erasing: {erasing:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--sightings", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(PostgresServer()).new_database() if options.postgres else ""
        product = stack.enter_context(closing(Product(folder, DATABASE_URL=database, REDIS_URL="")))
        fill(product, options.people, options.sightings)
        browser = product.start().session("administrator")
        print(f"{options.people} people, {options.sightings} sightings\nmedian slowest  (ms)")
        slowest = {
            kind: max(time_list(browser, path) for path in paths)
            for kind, paths in requests(options.people, options.sightings).items()
        }
        for kind, took in slowest.items():
            print(f"Slowest of the {kind}: {took:.0f} ms; the target is {TARGET_MS} ms")
        time_changes(product)


if __name__ == "__main__":
    main()

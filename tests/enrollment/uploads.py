"""Files to enroll, and what enrolling them leaves behind."""

import io
from pathlib import Path

import cv2
from django.conf import settings

from enrollment import people
from enrollment.audit import Actor
from tests.samples import PORTRAITS, scene

OPERATOR = Actor(7, "operator")


def jpeg(image):
    return cv2.imencode(".jpg", image)[1].tobytes()


def first_photo(who):
    return PORTRAITS[who].read_bytes()


def second_photo(who, roll=6):
    return jpeg(scene((who, 320, 240, 150, roll)))


def couple():
    """Collins on the left and Hopper on the right, equally prominent."""
    return jpeg(scene(("collins", 190, 240, 130), ("hopper", 450, 240, 130)))


def enroll(name, content, **options):
    return people.enroll(name, io.BytesIO(content), OPERATOR, **{"consent": True, **options})


def add_photo(person, content):
    return people.add_photo(person, io.BytesIO(content), OPERATOR)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def stored_files():
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def files_holding(folder, *secrets):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if any(secret in path.read_bytes() for secret in secrets)]

import pytest
from django.core.files.base import ContentFile

from enrollment.audit import Actor
from enrollment.jobs import run_here
from enrollment.people import enroll
from facetrack_web.videos.library import add_video
from tests.facetrack_web.videos.uploading import meeting
from tests.samples import PORTRAITS


@pytest.fixture
def enrolled(transactional_db, settings, tmp_path):
    """`enrolled(name, portrait)`, in this process and in a storage folder of the test's own."""
    settings.MEDIA_ROOT = tmp_path / "files"

    def add(name, portrait):
        with PORTRAITS[portrait].open("rb") as photo:
            return enroll(name, photo, Actor(None, "test"), consent=True).person

    return add


@pytest.fixture
def collins(enrolled):
    return enrolled("Eileen Collins", "collins")


@pytest.fixture
def video(collins):
    """`meeting`, analyzed in this process with Collins enrolled."""
    added = add_video(ContentFile(meeting(), "Réunion d’été.mp4"))
    run_here(added)
    assert added.status == "done", added.error
    return added

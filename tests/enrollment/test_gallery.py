from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from enrollment import gallery, people
from enrollment.builds import build_if_stale, gallery_status
from enrollment.engine import current_engine
from enrollment.gallery import gallery_version, load_gallery, update_gallery, updated_gallery
from enrollment.jobs import Status, run_here
from enrollment.models import GalleryBuild, Vector
from tests.enrollment.uploads import OPERATOR, enroll, first_photo, second_photo

pytestmark = pytest.mark.django_db


@pytest.fixture
def two(db):
    return [enroll(who, first_photo(who)) for who in ("collins", "hopper")]


def test_another_engine_sees_no_vector_until_the_job_has_built_its_own(two, settings):
    run_here(GalleryBuild.objects.get())
    first = load_gallery(current_engine())
    version = gallery_version()

    settings.FACETRACK_ENGINE = "subspace"
    assert len(load_gallery(current_engine())) == 0
    assert gallery_status().waiting == 2
    build_if_stale()
    assert run_here(GalleryBuild.objects.get())

    rebuilt = load_gallery(current_engine())
    assert rebuilt.names == first.names
    assert rebuilt.stamp != first.stamp
    assert gallery_version() > version
    assert gallery_status().waiting == 0
    build_if_stale()
    assert GalleryBuild.objects.get().status == Status.DONE


def test_a_rebuild_gives_the_vectors_that_enrolling_gave(two):
    enrolled = load_gallery(current_engine()).vectors
    Vector.objects.all().delete()
    np.testing.assert_allclose(updated_gallery(current_engine()).vectors, enrolled, atol=1e-5)


def test_adding_a_person_embeds_no_one_else(two, monkeypatch):
    embedder, faces = current_engine().embedder, []
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda crops: faces.append(crops) or embed(crops))

    enroll("Third", second_photo("hopper"))
    run_here(GalleryBuild.objects.get())

    assert len(faces) == 1
    assert len(load_gallery(current_engine())) == 3


def test_a_lost_photo_is_reported_and_does_not_hold_up_the_others(two):
    Vector.objects.all().delete()
    picture = two[0].photo.picture
    picture.storage.delete(picture.name)

    assert updated_gallery(current_engine()).names == {two[1].person.pk: "hopper"}
    assert (gallery_status().waiting, gallery_status().unusable) == (0, 1)


def test_a_person_erased_during_a_build_gets_no_vector(two):
    Vector.objects.all().delete()

    def erase_the_first(done, total):
        if done == total:
            people.erase(two[0].person, OPERATOR)

    update_gallery(current_engine(), erase_the_first)
    assert Vector.objects.get().photo == two[1].photo


def test_an_interrupted_build_keeps_its_finished_batches(two, monkeypatch):
    Vector.objects.all().delete()
    monkeypatch.setattr(gallery, "BATCH", 1)

    def interrupt(done, total):
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        update_gallery(current_engine(), interrupt)
    assert gallery_status().waiting == 1
    assert len(updated_gallery(current_engine()).vectors) == 2


@pytest.mark.parametrize(("minutes", "status"), [(1, Status.FAILED), (6, Status.QUEUED)])
def test_a_failed_build_is_tried_again_after_a_pause(two, minutes, status):
    Vector.objects.all().delete()
    failed_at = timezone.now() - timedelta(minutes=minutes)
    GalleryBuild.objects.update(status=Status.FAILED, finished_at=failed_at)
    build_if_stale()
    assert GalleryBuild.objects.get().status == status

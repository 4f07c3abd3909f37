import numpy as np
import pytest

from tests.tracking.strict import STRICT
from tracking.backend import CPU
from tracking.identity.embedder import unit
from tracking.identity.gallery import SINGLE_PHOTO_DISCOUNT, Gallery


def vectors(count, seed=0):
    return unit(np.random.default_rng(seed).standard_normal((count, 128), np.float32))


@pytest.mark.parametrize("backend", [CPU, STRICT], ids=["cpu", "device"])
def test_scores_follow_the_people_however_the_photos_are_ordered(backend):
    photos = vectors(5)
    gallery = Gallery("stamp", [7, 3, 7, 90, 3], photos, {}, backend)
    assert gallery.people.tolist() == [3, 7, 90] and len(gallery) == 3
    assert [gallery.people[gallery.similarities(each).argmax()] for each in photos] == [
        7,
        3,
        7,
        90,
        3,
    ]


def test_several_photos_match_better_than_any_of_them():
    face = vectors(1)[0]
    *photos, view = unit(face + vectors(5, seed=1))
    together = Gallery("stamp", [1] * 4, np.array(photos), {}).similarities(view)[0]
    assert together > max(photo @ view for photo in photos) + 0.05


def test_the_one_photo_with_todays_look_is_not_averaged_away():
    photos = vectors(6)
    score = Gallery("stamp", [1] * 6, photos, {}).similarities(photos[2])[0]
    assert score == pytest.approx(SINGLE_PHOTO_DISCOUNT)


def test_more_photos_give_strangers_no_better_chance():
    faces, strangers = vectors(100), vectors(200, seed=1)
    photos = unit(faces.repeat(8, axis=0) + vectors(800, seed=2))

    def typical_best(ids, rows):
        gallery = Gallery("stamp", ids, rows, {})
        return np.mean([gallery.similarities(each).max() for each in strangers])

    one, eight = typical_best(range(100), photos[::8]), typical_best(np.arange(800) // 8, photos)
    assert eight < one + 0.02

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.samples import SHARED, needs_shared, portrait, scene
from tests.tracking.pipeline.scenes import engine_named, gallery_of
from tracking.portraits import PortraitError, embed_portrait, find_portraits, likely_same_person
from tracking.results import Box

HOPPER = portrait("hopper")


@pytest.mark.parametrize(
    "photo",
    [
        lambda: HOPPER[125:335, 170:352],
        lambda: cv2.resize(HOPPER, None, fx=8, fy=8),
        lambda: cv2.cvtColor(cv2.cvtColor(HOPPER, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
        lambda: np.rot90(HOPPER),
    ],
    ids=["fills the picture", "twenty megapixels", "grey", "sideways"],
)
def test_an_awkward_portrait_shows_the_same_person(engine, photo):
    found = find_portraits(engine, np.ascontiguousarray(photo()))
    vector = embed_portrait(engine, found.image, found.faces[0].box)
    assert (
        likely_same_person(engine, gallery_of(engine, "collins", "hopper"), vector).name == "hopper"
    )


def test_refusals_name_their_cause(engine):
    with pytest.raises(PortraitError, match="No face"):
        find_portraits(engine, scene())
    with pytest.raises(PortraitError, match="too small"):
        find_portraits(engine, scene(("collins", 300, 200, 28)))
    with pytest.raises(PortraitError, match="at that place"):
        embed_portrait(engine, HOPPER, Box(0, 500, 80, 90))


def test_a_bystander_is_not_prominent_and_a_partner_is(engine):
    def prominent(*faces):
        return [face.prominent for face in find_portraits(engine, scene(*faces)).faces]

    assert prominent(("hopper", 560, 200, 60), ("collins", 300, 240, 130)) == [True, False]
    assert prominent(("hopper", 440, 240, 110), ("collins", 200, 240, 120)) == [True, True]


def test_hints_say_what_to_change(engine):
    def hints(picture):
        return find_portraits(engine, picture).faces[0].hints

    good = scene(("collins", 320, 240, 140))
    assert hints(good) == ()
    assert "closer" in hints(scene(("collins", 320, 240, 60)))
    assert "more light" in hints(good // 5)
    assert "hold still" in hints(cv2.blur(good, (19, 19)))


def test_a_portrait_that_shows_too_little_is_refused_with_the_cause(engine):
    face = find_portraits(engine, scene(("collins", 320, 240, 60)) // 5).faces[0]
    face.require_usable()
    with pytest.raises(PortraitError, match="is small and dark"):
        replace(face, quality=0.1).require_usable()


@needs_shared
def test_a_profile_is_refused(engine):
    profile = cv2.imread(str(SHARED / "data/suites/cross-source/gallery/Allan_Houston.jpg"))
    with pytest.raises(PortraitError, match="turned away"):
        find_portraits(engine, profile).faces[0].require_usable()


@needs_shared
def test_a_face_without_its_outline_is_refused():
    inner_face = cv2.imread(str(min(SHARED.glob("data/faces/yaleb/*/*A+000E+00.jpg"))))
    with pytest.raises(PortraitError, match="cropped too tightly"):
        find_portraits(engine_named("builtin", SHARED), inner_face).faces[0].require_usable()


def test_a_face_that_is_enrolled_twice_is_still_pointed_out(engine):
    gallery = gallery_of(engine, "hopper", "collins", "hopper")
    assert likely_same_person(engine, gallery, gallery.vectors[0]).name == "hopper"

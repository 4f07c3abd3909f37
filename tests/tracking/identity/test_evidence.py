"""Made-up vectors, judged with the shipped calibrations."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracking.identity.calibration import Calibration, without
from tracking.identity.embedder import unit
from tracking.identity.evidence import USABLE_QUALITY, Evidence, View, posterior
from tracking.identity.gallery import Gallery

ENGINES = ("neural", "builtin", "subspace")
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


class World:
    def __init__(self, engine="neural", seed=0):
        self.calibration = Calibration.shipped(engine)
        self.rng = np.random.default_rng(seed)

    def people(self, count):
        common = self.calibration.common
        return without(common, self.rng.standard_normal((count, len(common)), np.float32))

    def like(self, vector, similarity):
        other = without(vector, self.people(1)[0])
        return similarity * vector + math.sqrt(1 - similarity**2) * other

    def gallery(self, *vectors, others=0):
        vectors = np.vstack([*vectors, self.people(others)])
        ids = range(len(vectors))
        return Gallery("stamp", ids, vectors, {number: f"person {number}" for number in ids})

    def evidence(self, *vectors, quality=1.0):
        evidence = Evidence(self.calibration)
        for vector in vectors:
            evidence.add(View(vector, quality))
        return evidence


@pytest.fixture(params=ENGINES)
def world(request):
    return World(request.param)


@pytest.mark.parametrize("enrolled", [1, 200, 10_000])
def test_a_stranger_stays_unknown_for_an_hour(world, enrolled):
    stranger = world.people(1)[0]
    # Someone enrolled is as like the stranger as one in a hundred would be.
    gallery = world.gallery(world.like(stranger, 0.25), others=enrolled - 1)
    evidence, views = world.evidence(), 0
    for time in np.arange(0, 3600, 0.5).tolist():
        if evidence.wants(0.9, time, gallery):
            evidence.add(View(world.like(stranger, 0.9), 0.9, time))
            views += 1
            assert evidence.verdict(gallery).person_id is None
    assert 100 < views < 230


def test_repeating_a_view_adds_nothing(world):
    face = world.people(1)[0]
    gallery, view = world.gallery(face, others=30), world.like(face, 0.35)
    assert world.evidence(*[view] * 500).verdict(gallery) == world.evidence(view).verdict(gallery)


def test_a_long_held_view_does_not_outweigh_the_others():
    world = World()
    face = world.people(1)[0]
    views = [world.like(face, 0.1)] * 200 + [world.like(face, 0.6) for _ in range(3)]
    assert world.evidence(*views).verdict(world.gallery(face, others=199)).person_id == 0


@pytest.mark.parametrize("enrolled", [1, 200, 10_000])
def test_one_good_view_names_an_enrolled_face(world, enrolled):
    face = world.people(1)[0]
    gallery = world.gallery(face, others=enrolled - 1)
    evidence = world.evidence(world.like(face, 0.93))
    assert evidence.verdict(gallery).name == "person 0"
    assert not evidence.wants(1.0, 60, gallery)


def test_weak_views_add_up_to_a_name():
    world = World()
    face = world.people(1)[0]
    gallery, views = world.gallery(face, others=199), [world.like(face, 0.3) for _ in range(5)]
    assert all(world.evidence(view).verdict(gallery).person_id is None for view in views)
    assert world.evidence(*views).verdict(gallery).person_id == 0


def test_an_opposite_vector_is_no_match(world):
    face = world.people(1)[0]
    verdict = world.evidence(-face).verdict(world.gallery(face))
    assert verdict.person_id is None and verdict.confidence > 0.8


def test_look_alikes_get_no_name_until_one_leads():
    world = World()
    first = world.people(1)[0]
    second = world.like(first, 0.6)
    gallery, evidence = world.gallery(first, second, others=50), world.evidence()
    for _ in range(10):
        evidence.add(View(world.like(unit(first + second), 0.98), 0.5))
        assert evidence.verdict(gallery).person_id is None
    assert evidence.likeliest(gallery).person_id in (0, 1)
    for _ in range(5):
        evidence.add(View(world.like(second, 0.85), 1.0))
    assert evidence.verdict(gallery).person_id == 1


def test_a_likeness_that_everyone_shares_names_no_one():
    world = World()
    face = world.people(1)[0]
    photo, crowd = world.like(face, 0.5), [world.like(face, 0.38) for _ in range(30)]
    assert world.evidence(face).verdict(world.gallery(photo, others=199)).person_id == 0
    assert world.evidence(face).verdict(world.gallery(photo, *crowd, others=169)).person_id is None


def test_a_poor_view_counts_for_little_and_a_useless_one_for_nothing(world):
    face, other = world.people(2)
    gallery, evidence = world.gallery(face, other), world.evidence(face)
    evidence.add(View(other, 0.2))
    assert evidence.verdict(gallery).person_id == 0
    assert world.evidence(face, quality=USABLE_QUALITY / 2).verdict(gallery).person_id is None


def test_a_change_of_gallery_needs_no_new_view(world):
    face = world.people(1)[0]
    evidence = world.evidence(face)
    assert evidence.verdict(world.gallery(face)).person_id == 0
    assert evidence.verdict(world.gallery(others=3)).person_id is None
    assert evidence.verdict(Gallery.empty("stamp")).person_id is None


def test_a_passing_stranger_costs_one_view():
    world = World()
    gallery, evidence = world.gallery(others=20), world.evidence()
    assert not evidence.wants(USABLE_QUALITY / 2, 0, gallery)
    assert not evidence.wants(1.0, 0, Gallery.empty("stamp"))
    assert evidence.wants(0.7, 0, gallery)
    evidence.add(View(world.people(1)[0], 0.7, 0))
    assert not evidence.wants(0.9, 1.5, gallery)
    assert evidence.wants(0.9, 2.5, gallery)


def test_a_face_is_told_from_its_successor(world):
    face, other = world.people(2)
    evidence = world.evidence(face)
    assert evidence.same_person(View(world.like(face, 0.9), 1.0)) > 2
    assert evidence.same_person(View(other, 1.0)) < -1


@seeded
@given(st.sampled_from(ENGINES), st.floats(0, 1))
def test_more_likeness_never_counts_for_less(engine, quality):
    calibration, similarities = Calibration.shipped(engine), np.linspace(-1, 1, 101)
    assert (np.diff(calibration.log_ratios(similarities, quality)) >= 0).all()
    assert (np.diff([calibration.rarity(each, quality) for each in similarities]) >= 0).all()


@seeded
@given(st.lists(st.floats(-600, 600), min_size=1, max_size=30))
def test_the_posterior_is_bayes_rule_with_an_even_chance_of_a_stranger(log_ratios):
    ratios = np.exp(log_ratios)
    expected = ratios / (ratios.sum() + len(ratios))
    assert posterior(np.array(log_ratios)) == pytest.approx(expected)


@seeded
@given(st.sampled_from(ENGINES), st.integers(0, 999), st.floats(0, 0.99), st.floats(0, 1))
def test_the_order_of_enrollment_does_not_matter(engine, seed, similarity, quality):
    world = World(engine, seed)
    forward = world.gallery(others=12)
    backward = Gallery("stamp", range(11, -1, -1), forward.vectors[::-1], forward.names)
    view = world.like(forward.vectors[3], similarity)
    first, second = (world.evidence(view, quality=quality).verdict(g) for g in (forward, backward))
    assert first == second and 0 <= first.confidence <= 1

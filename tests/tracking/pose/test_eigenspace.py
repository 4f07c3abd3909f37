"""The eigenspace's arithmetic, and the findings of the paper's section 5.2."""

import io

import cv2
import numpy as np
import pytest

from benchmarks.pose import stranger_turns
from tests.samples import SHARED, needs_shared
from tests.tracking.pipeline.scenes import engine_named
from tracking.pose.atlas import Atlas
from tracking.pose.eigenspace import Eigenspace, bend
from tracking.pose.generic import generic_atlas, shipped_turn, turning_fan
from tracking.pose.turns import SIZE, Representation, Turn, describe, mean_turn

each_representation = pytest.mark.parametrize("representation", Representation)


def made_up(yaws, vectors):
    return Turn(np.float32(yaws), dict.fromkeys(Representation, np.float32(vectors)))


@each_representation
def test_a_face_has_the_pictures_dimension_and_ignores_exposure(representation):
    heads = shipped_turn("london").faces // 4 * 2
    vectors = describe(heads, representation)
    assert vectors.shape == (5, SIZE * SIZE)
    assert describe(heads // 2 + 90, representation) == pytest.approx(vectors, abs=0.02)
    assert np.isfinite(describe(np.zeros_like(heads), representation)).all()


@pytest.mark.parametrize("seed", range(3))
def test_components_are_the_covariances_eigenvectors(seed):
    vectors = np.random.default_rng(seed).normal(size=(40, 12)) * 1.5 ** np.arange(12)
    space = Eigenspace.of(made_up(np.linspace(-90, 90, 40), vectors), Representation.GABOR)
    variances, directions = (part[..., :-11:-1] for part in np.linalg.eigh(np.cov(vectors.T)))
    assert np.abs(space.components @ directions) == pytest.approx(np.eye(10), abs=1e-3)
    assert space.explained == pytest.approx(variances / vectors.var(0, ddof=1).sum(), rel=1e-3)


def test_a_point_is_placed_at_the_nearest_point_of_the_curve():
    corners = [[0, 0, 0, 0], [2, 0, 0, 0], [2, 2, 0, 0]]
    space = Eigenspace.of(made_up([-30, 0, 60], corners), Representation.GABOR)
    placed = space.place(np.float32([[1, 0, 0, 0], [2, 0.5, 4, 0], [2, 8, 0, 0]]))
    assert placed.yaws == pytest.approx([-15, 15, 60], abs=1e-3)
    assert placed.distances == pytest.approx([0, 2, 3], abs=1e-3)


def test_a_sequence_counts_once_in_the_mean_however_long_it_lingers():
    mean = mean_turn([made_up([0] * 9 + [30], [[1]] * 9 + [[7]]), made_up([0], [[3]])])
    assert mean.yaws.tolist() == [0, 30]
    assert mean.vectors[Representation.GABOR].ravel() == pytest.approx([2, 7])


def test_two_straight_lines_have_no_bend_and_a_circle_has():
    yaws = np.linspace(-90, 90, 13)
    assert bend(yaws, np.stack([yaws, abs(yaws), 0 * yaws], 1)) < 1e-9
    angles = np.radians(2 * yaws)
    assert bend(yaws, np.stack([np.sin(angles), np.cos(angles), 0 * yaws], 1)) > 0.2


def test_an_atlas_comes_back_from_its_file():
    atlas = Atlas.of(shipped_turn("london"), [Representation.GABOR])
    again = Atlas.from_npz(io.BytesIO(atlas.as_npz()))
    assert list(again.spaces) == [Representation.GABOR]
    np.testing.assert_equal(vars(again.spaces["gabor"]), vars(atlas.spaces["gabor"]))
    np.testing.assert_equal((again.yaws, again.faces), (atlas.yaws, atlas.faces))


def assert_first_component_tells_the_sides(space, turn, representation):
    first = space.project(turn.vectors[representation])[:, 0]
    assert first[turn.yaws < -20].max() < first[turn.yaws > 20].min()


@each_representation
@pytest.mark.parametrize("name", ["level", "up", "down", "london"])
def test_the_first_component_separates_left_from_right(name, representation):
    turn = shipped_turn(name)
    for space in (Eigenspace.of(turn, representation), generic_atlas().spaces[representation]):
        assert_first_component_tells_the_sides(space, turn, representation)


@each_representation
def test_a_fan_lies_further_from_the_manifold_than_other_faces(representation):
    space = generic_atlas().spaces[representation]
    fan, faces = (
        space.place(turn.vectors[representation]).distances
        for turn in (turning_fan(), shipped_turn("london"))
    )
    assert fan.min() > faces.max()


@pytest.fixture(scope="module")
def strangers():
    """Real sequences, from profile to profile, of the two people whom no training has seen."""
    turns = stranger_turns(engine_named("neural", SHARED / "models"), SHARED / "data")
    assert [len(turn.yaws) for turn in turns] == [13] * 4
    return turns


@needs_shared
@each_representation
def test_one_real_sequences_first_component_separates_its_sides(strangers, representation):
    for turn in strangers:
        for space in (Eigenspace.of(turn, representation), generic_atlas().spaces[representation]):
            assert_first_component_tells_the_sides(space, turn, representation)


@needs_shared
def test_strangers_lie_along_the_gabor_manifold_and_rooms_far_from_it(strangers):
    space = generic_atlas().spaces[Representation.GABOR]
    placed = [space.place(turn.vectors[Representation.GABOR]) for turn in strangers]
    errors = [each.yaws - turn.yaws for each, turn in zip(placed, strangers, strict=True)]
    assert np.abs(errors).mean() < 15
    scenes = [
        cv2.resize(cv2.imread(str(path), 0), (SIZE, SIZE), interpolation=cv2.INTER_AREA)
        for path in sorted(SHARED.glob("data/scenes/*"))[::8]
    ]
    others = space.place(describe(np.array(scenes), Representation.GABOR)).distances
    assert np.mean(others > np.max([each.distances for each in placed])) > 0.9

import cv2
import numpy as np
import pytest

from benchmarks.pose import in_order, london, poses_of
from tests.samples import SHARED, needs_shared, scene
from tests.tracking.pose.turning import turn, turned
from tests.tracking.strict import STRICT
from tracking.analysis import analyze
from tracking.backend import CPU
from tracking.frames import Frame
from tracking.geometry import FACE_TEMPLATE
from tracking.identity.gallery import Gallery
from tracking.pose.estimator import PATCH, PoseEstimator
from tracking.pose.framing import landmark_rolls
from tracking.training.datasets import is_held_out

estimator = PoseEstimator.shipped()
BOX = np.float32([[118, 62, 84, 116]])
LANDMARKS = (FACE_TEMPLATE[None] * 120 + (160, 120)).astype(np.float32)


def estimate(picture, using=estimator):
    return using.estimate([Frame.from_bgr(np.ascontiguousarray(picture))], BOX, LANDMARKS)[0]


@pytest.mark.parametrize("name", ["collins", "hopper"])
def test_yaw_is_positive_toward_the_images_left(engine, name):
    yaws = poses_of(engine, [turned(name, yaw) for yaw in (-25, 0, 25)])[:, 0]
    assert yaws[0] < -5 < yaws[1] < 5 < yaws[2]


@pytest.mark.parametrize("seed", range(3))
def test_a_mirror_negates_the_yaw_of_any_patch_and_keeps_its_pitch(seed):
    patches = np.random.default_rng(seed).uniform(0, 255, (4, PATCH, PATCH)).astype(np.float32)
    expected = estimator.angles(patches) * (-1, 1)
    assert estimator.angles(patches[..., ::-1]) == pytest.approx(expected, abs=0.01)


def test_dim_light_hardly_changes_the_pose():
    picture = turned("collins", 30)
    assert estimate(picture // 4) == pytest.approx(estimate(picture), abs=2)


def test_a_batch_on_another_device_gives_each_faces_own_pose():
    pictures = [turned("collins", 40), turned("hopper", -40), np.zeros((240, 320, 3), np.uint8)]
    faces = [*map(Frame.from_bgr, pictures)], BOX.repeat(3, 0), LANDMARKS.repeat(3, 0)
    for backend in (CPU, STRICT):
        together = PoseEstimator.shipped(backend).estimate(*faces)
        assert together == pytest.approx(np.array([*map(estimate, pictures)]), abs=0.01)
    assert estimator.estimate([], BOX[:0], LANDMARKS[:0]).shape == (0, 3)


def test_roll_follows_the_landmarks_but_not_in_profile():
    leaning = LANDMARKS @ np.float32([[np.cos(0.3), np.sin(0.3)], [-np.sin(0.3), np.cos(0.3)]])
    assert landmark_rolls(leaning) == pytest.approx([0.3], abs=0.01)
    assert landmark_rolls(leaning * np.float32([0.1, 1])) == pytest.approx([0], abs=0.05)


def test_a_lean_is_reported_as_roll_and_not_as_a_turn(engine):
    poses = poses_of(engine, [scene(("collins", 320, 240, 150, roll)) for roll in (-15, 0, 15)])
    assert poses[:, 2] - poses[1, 2] == pytest.approx([-15, 0, 15], abs=5)
    assert np.abs(poses[:, :2] - poses[1, :2]).max() < 8


def test_the_smoothed_yaw_of_a_turning_head_lags_by_less_than_a_tenth_of_a_second(engine):
    frames = [Frame.from_bgr(each, i / 30) for i, each in enumerate(turn(reach=50, frames=90))]
    rows = analyze(engine, Gallery.empty(engine.stamp), frames).rows
    assert rows["frame"].tolist() == list(range(90))
    raw = engine.pose.estimate(frames, rows["box"], rows["landmarks"])[:, 0]
    misfits = [np.abs(rows["pose"][5:, 0] - raw[5 - lag : 90 - lag]).mean() for lag in range(5)]
    assert np.ptp(raw) > 30 and np.argmin(misfits) < 3


@needs_shared
def test_real_people_outside_the_training_have_their_views_in_order(engine):
    sittings = [views for person, views in london(SHARED / "data") if is_held_out(person)][:8]
    pictures = [cv2.imread(str(path)) for views in sittings for path in views]
    yaws = poses_of(engine, pictures)[:, 0]
    assert in_order(yaws.reshape(8, 5)).all()
    mirrored = poses_of(engine, [cv2.flip(picture, 1) for picture in pictures[:15]])[:, 0]
    assert np.abs(yaws[:15] + mirrored).mean() < 3

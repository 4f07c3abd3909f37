import cv2
import numpy as np
import pytest

from tests.samples import backdrop, portrait, scene
from tracking.detection.network import JUDGE, SCANNER, FaceNetwork
from tracking.detection.search import scan
from tracking.frames import Frame
from tracking.geometry import centres, rolls, sizes, warps_from_landmarks
from tracking.weights import SHIPPED


@pytest.fixture(scope="module")
def network():
    return FaceNetwork()


def faces_in(network, bgr, score=FaceNetwork.sure_score):
    return scan(network, Frame.from_bgr(bgr), 16, score)


def test_the_weights_are_small():
    assert sum((SHIPPED / name).stat().st_size for name in (SCANNER, JUDGE)) < 2_000_000


@pytest.mark.parametrize("name", ["collins", "hopper"])
@pytest.mark.parametrize("size", [18, 30, 64, 100, 240])
def test_finds_a_face_once_at_any_size(network, name, size):
    found = faces_in(network, scene((name, 301, 243, size)))

    assert len(found) == 1
    assert centres(found.boxes)[0] == pytest.approx((301, 243), abs=0.15 * size)
    assert sizes(found.boxes)[0] == pytest.approx(size, rel=0.2)


@pytest.mark.parametrize("name", ["collins", "hopper"])
def test_finds_only_the_face_in_a_real_portrait(network, name):
    assert len(faces_in(network, portrait(name))) == 1


@pytest.mark.parametrize("roll", [-40, -15, 15, 40])
def test_landmarks_turn_with_the_head(network, roll):
    upright, turned = (faces_in(network, scene(("collins", 320, 240, 60, r))) for r in (0, roll))

    change = rolls(warps_from_landmarks(turned.landmarks)) - rolls(
        warps_from_landmarks(upright.landmarks)
    )
    assert change == pytest.approx([roll], rel=0.25, abs=5)


def test_landmarks_hold_steady_as_a_face_slides(network):
    found = [faces_in(network, scene(("hopper", 300 + x, 240, 50))) for x in range(0, 16, 2)]

    landmarks = np.array([each.landmarks[0] - (2 * i, 0) for i, each in enumerate(found)])
    assert landmarks.std(0).max() < 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda picture: picture // 8,
        lambda picture: cv2.GaussianBlur(picture, (0, 0), 3),
        lambda picture: cv2.rectangle(picture, (270, 248), (370, 320), (200, 200, 200), -1),
        lambda picture: cv2.rectangle(picture, (326, 180), (400, 300), (40, 40, 40), -1),
    ],
    ids=["dim", "blurred", "mouth covered", "one side covered"],
)
def test_confirms_a_spoilt_face(network, spoil):
    found = faces_in(network, spoil(scene(("collins", 320, 240, 60))), network.weak_score)

    assert centres(found.boxes)[0] == pytest.approx((320, 240), abs=10)


def test_finds_everyone_in_a_crowd(network):
    places = [(x, y) for x in range(40, 640, 56) for y in range(40, 480, 66)]

    found = faces_in(network, scene(*[("collins", x, y, 32) for x, y in places]))

    assert len(found) == len(places)


def test_finds_nothing_on_a_wall_in_noise_or_in_print(network):
    noise = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
    page = np.full((480, 640, 3), 240, np.uint8)
    for line in range(1, 16):
        cv2.putText(page, "Good food 800 @ o_o (.) OOPS " * 3, (-9 * line, 30 * line), 0, 1, 0, 2)

    assert [len(faces_in(network, picture)) for picture in (backdrop(), noise, page)] == [0, 0, 0]


def test_the_judge_alone_corrects_a_rough_square(network):
    frame = Frame.from_bgr(scene(("hopper", 320, 240, 120)))
    squares = np.array([[338, 225, 140], [100, 100, 120]], np.float32)

    judged = network.judge(frame.luma, squares, network.weak_score)

    assert len(judged) == 1
    assert judged.landmarks == pytest.approx(faces_in(network, frame.bgr).landmarks, abs=5)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (7, 7), (8, 8), (9, 300), (31, 17)])
def test_takes_a_picture_of_any_size(network, shape):
    assert not len(network.detect(np.zeros(shape, np.uint8), network.weak_score))

"""Made-up people walk through a made-up room, at steady and at irregular frame times."""

import array_api_strict
import cv2
import numpy as np
import pytest

from tracking.backend import CPU, Backend
from tracking.frames import Frame
from tracking.motion.bodies import BodyTracker
from tracking.results import Box

WIDTH, HEIGHT = 400, 240
HEAD_Y, HEAD_SIZE = 70, 22


def texture(seed, low, high, grain, width=WIDTH):
    coarse = np.random.default_rng(seed).uniform(low, high, (HEIGHT // grain, width // grain))
    return cv2.resize(coarse.astype(np.uint8), (width, HEIGHT), interpolation=cv2.INTER_NEAREST)


ROOM = texture(0, 110, 200, 20)
CLOTHES = [texture(seed, 10, 90, 8) for seed in (1, 2)]


def room(*places, pillar=None):
    """People, 40 x 140 pixels each, centred on these x. None is someone who is absent."""
    picture = ROOM.copy()
    for clothes, x in zip(CLOTHES, places, strict=False):
        if x is not None:
            outline, x = np.zeros_like(picture), round(x)
            cv2.circle(outline, (x, HEAD_Y), HEAD_SIZE // 2, 1, -1)
            cv2.rectangle(outline, (x - 20, 82), (x + 20, 200), 1, -1)
            cv2.copyTo(np.roll(clothes, x, axis=1), outline, picture)
    if pillar:
        picture[:, slice(*pillar)] = 220
    return picture


def face_at(x):
    return Box(x - 8, HEAD_Y - 10, 16, 20)


def middle(box):
    return box.x + box.w / 2


class Camera:
    def __init__(self, steps, backend=CPU):
        self.tracker, self.time, self._steps = BodyTracker(backend), 0.0, iter(steps)

    def run(self, until, draw, faces=lambda time: {}):
        """Every frame's motion. `now` and `links` are the last frame's time and answer."""
        seen = []
        while self.time < until:
            self.now = self.time
            seen.append(self.tracker.update(Frame(self.now, draw(self.now), None)))
            self.links = self.tracker.correct(faces(self.now))
            self.time += next(self._steps)
        return seen


@pytest.fixture(params=["30 Hz", "10 Hz", "irregular"])
def camera(request):
    irregular = np.random.default_rng(0).choice([0.02, 0.033, 0.05, 0.067, 0.15], 1000)
    steps = {"30 Hz": [1 / 30] * 1000, "10 Hz": [0.1] * 1000, "irregular": irregular.tolist()}
    return Camera(steps[request.param])


def numbers(motions):
    return {body.number for motion in motions for body in motion.bodies}


def test_a_walker_is_noticed_then_confirmed_and_followed_without_lag(camera):
    def draw(time):
        return room(60 + 60 * time)

    early = camera.run(0.5, draw)
    late = camera.run(3, draw)

    assert not numbers(early)
    assert all(place.new for place in early[-1].attention) and early[-1].attention
    assert len(numbers(late)) == 1
    (body,), (place,), x = late[-1].bodies, late[-1].attention, 60 + 60 * camera.now
    assert body.box == pytest.approx((x - 20, 59, 40, 141), abs=8)
    assert body.head == pytest.approx((x - 11, 59, HEAD_SIZE, HEAD_SIZE), abs=8)
    assert (place.new, place.body) == (False, body.number)
    assert place.smallest < 18 < place.largest


def test_someone_who_appears_draws_attention_at_the_next_sample(camera):
    assert not any(motion.attention for motion in camera.run(1, lambda time: room()))

    (place,) = next(m for m in camera.run(1.4, lambda time: room(200)) if m.sampled).attention

    assert place.new
    assert place.region.x < 180 and place.region.x + place.region.w > 220


def test_people_who_cross_keep_their_numbers(camera):
    def draw(time):
        return room(60 + 60 * time, 340 - 55 * time)

    def left_to_right(motion):
        return [body.number for body in sorted(motion.bodies, key=lambda body: body.box.x)]

    before = left_to_right(camera.run(1.4, draw)[-1])
    later = camera.run(4.2, draw)

    assert len(before) == 2
    assert left_to_right(later[-1]) == before[::-1]
    assert numbers(later) == set(before)


def test_people_who_go_on_as_one_merge_into_the_older_track(camera):
    def draw(time):
        return room(40 + 45 * time, max(150, 50 + 45 * time) + 20 * max(2.2 - time, 0))

    apart = numbers(camera.run(1.2, draw))
    together = numbers(camera.run(5, draw)[-1:])

    assert len(apart) == 2
    assert together == {min(apart)}


def test_people_who_part_get_a_track_each(camera):
    def draw(time):
        return room(100 + 30 * time - 70 * max(time - 1.5, 0), 125 + 30 * time)

    together = numbers(camera.run(1.5, draw))
    bodies = camera.run(4, draw)[-1].bodies

    assert len(together) == 1
    assert together < {body.number for body in bodies}
    expected = [205 - 40 * camera.now, 125 + 30 * camera.now]
    assert sorted(middle(body.box) for body in bodies) == pytest.approx(expected, abs=10)


def test_a_body_that_keeps_showing_two_heads_is_split_and_stays_so(camera):
    def draw(time):
        return room(60 + 40 * time, 95 + 40 * time)

    def faces(time):
        return {7: face_at(60 + 40 * time), 8: face_at(95 + 40 * time)}

    assert len(numbers(camera.run(1.5, draw))) == 1
    assert len(numbers(camera.run(1.8, draw, faces))) == 1
    later = camera.run(5, draw, faces)

    assert len(numbers(later)) == 2
    bodies = {body.number: body for body in later[-1].bodies}
    for track, face in faces(camera.now).items():
        assert middle(bodies[camera.links[track]].box) == pytest.approx(middle(face), abs=8)


def test_a_walker_keeps_the_number_behind_a_pillar(camera):
    seen = camera.run(4.6, lambda time: room(40 + 70 * time, pillar=(160, 250)))

    assert len(numbers(seen)) == 1
    assert middle(seen[-1].bodies[0].box) == pytest.approx(40 + 70 * camera.now, abs=10)


def stopping(time):
    return 100 + 50 * min(time, 1.5)


def test_a_body_that_stops_persists_and_then_expires(camera):
    assert camera.run(3.2, lambda time: room(stopping(time)))[-1].bodies
    assert not camera.run(4.4, lambda time: room(stopping(time)))[-1].bodies


def test_a_face_keeps_a_still_body_alive_and_in_place(camera):
    seen = camera.run(6, lambda t: room(stopping(t)), lambda t: {3: face_at(stopping(t))})

    (body,) = seen[-1].bodies
    assert numbers(seen) == {body.number}
    assert camera.links == {3: body.number}
    assert (middle(body.box), middle(body.head)) == pytest.approx((175, 175), abs=10)


def test_the_head_goes_on_when_the_face_is_lost(camera):
    def draw(time):
        return room(60 + 50 * time)

    camera.run(1.5, draw, lambda time: {3: face_at(60 + 50 * time)})
    number = camera.links[3]
    (body,) = camera.run(3.5, draw)[-1].bodies

    assert body.number == number
    assert middle(body.head) == pytest.approx(60 + 50 * camera.now, abs=6)


def lit(gain, noise=0, quality=None, time=0):
    grain = np.random.default_rng(int(time * 1000)).standard_normal(ROOM.shape, np.float32)
    picture = np.clip(STILL_ROOM * gain + noise * grain, 0, 255).astype(np.uint8)
    if quality:
        return cv2.imdecode(
            cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0
        )
    return picture


STILL_ROOM = room(120, 300).astype(np.float32)
LAMP = 1 + 0.9 * (np.hypot(*(np.indices(ROOM.shape) - 80)) < 110)
NUISANCES = {
    "light on": lambda time: lit(0.25 if time < 0.5 else 1, 2, time=time),
    "light off": lambda time: lit(1.5 if time < 0.5 else 0.3, 2, time=time),
    "lamp": lambda time: lit(0.6 if time < 0.5 else 0.6 * LAMP, 2, time=time),
    "auto-exposure": lambda time: lit(1.1 + 0.4 * np.sin(3 * time), 2, time=time),
    "noise": lambda time: lit(1, 12, time=time),
    "JPEG flicker": lambda time: lit(1, 3, 15 + int(time * 977) % 50, time),
}


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_light_and_noise_start_no_track_and_are_no_cut(camera, nuisance):
    seen = camera.run(2, NUISANCES[nuisance])

    assert not numbers(seen)
    assert not any(motion.cut or motion.unsteady for motion in seen)


def test_a_walker_is_followed_through_a_switched_light(camera):
    seen = camera.run(3.5, lambda time: room(60 + 60 * time) // (1 if time < 1.8 else 3))

    assert len(numbers(seen)) == 1
    assert middle(seen[-1].bodies[0].box) == pytest.approx(60 + 60 * camera.now, abs=8)


def test_a_cut_is_told_on_its_own_frame_and_ends_the_bodies(camera):
    before = camera.run(1.5, lambda time: room(60 + 60 * time))
    after = camera.run(2, lambda time: texture(9, 60, 220, 16))

    assert numbers(before) and not numbers(after)
    assert [motion for motion in before + after if motion.cut] == after[:1]


def test_a_pan_is_unsteady_but_no_cut(camera):
    panning = camera.run(1.5, lambda time: np.roll(ROOM, round(70 * time), axis=1))
    resting = camera.run(3, lambda time: np.roll(ROOM, 105, axis=1))

    assert panning[-1].unsteady and not resting[-1].unsteady
    assert not numbers(panning + resting)
    assert not any(motion.cut for motion in panning + resting)


@pytest.mark.parametrize("jump", [-100, 100])
def test_a_jump_of_the_clock_starts_afresh(camera, jump):
    before = numbers(camera.run(1.5, lambda time: room(60 + 60 * time)))
    camera.time += jump
    after = numbers(camera.run(3 + jump, lambda time: room(60 + 60 * (time - jump))))

    assert len(before) == len(after) == 1
    assert before != after


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (7, 9), (33, 47), (481, 641)])
def test_any_frame_size_is_taken_and_a_new_one_is_a_cut(shape):
    camera, random = Camera([0.1] * 20), np.random.default_rng(0)
    camera.run(0.25, lambda time: room())

    seen = camera.run(1, lambda time: random.integers(0, 256, shape, np.uint8))

    assert seen[0].cut
    assert camera.tracker.image().shape[2] == 3


def test_the_motion_image_shows_the_walker_and_nothing_else(camera):
    assert camera.tracker.image() is None
    camera.run(1, lambda time: room(60 + 60 * time))

    image = camera.tracker.image()

    assert (np.abs(image[:, 100:] - 128.0) <= 1).all()
    assert (image[..., 0] != image[..., 2]).sum() > 100


def test_runs_on_a_strict_array_api_backend():
    strict, usual = (
        Camera([0.1] * 20, backend).run(1.5, lambda time: room(60 + 60 * time))[-1].bodies[0]
        for backend in (Backend(array_api_strict), CPU)
    )

    assert strict.box == pytest.approx(usual.box, abs=0.5)

"""How a worker shares its time among cameras, with the channel layer and the engine in process."""

import asyncio
import json
import threading
import time
from collections import Counter
from contextlib import asynccontextmanager

import pytest
from channels.layers import get_channel_layer

from enrollment.engine import current_engine
from facetrack_web.live import protocol
from facetrack_web.live.models import Camera
from facetrack_web.live.relay.outbox import Outbox
from facetrack_web.live.relay.stream import BURST_SECONDS
from facetrack_web.live.relay.switchboard import Switchboard
from facetrack_web.live.worker import service, trackers
from facetrack_web.live.worker.service import BATCH_SIZES, Worker
from tests.facetrack_web.live.streaming import frame, jpeg_of
from tests.harness.system import PATIENCE

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.asyncio]
FACE = jpeg_of("collins", 240, 180)


class Client(Outbox):
    def __init__(self, board, camera):
        super().__init__(1)
        self.answers = []
        self.time = 0
        self.stream = board.open_stream(camera, self, with_names=True)

    def put(self, text):
        self.answers.append(json.loads(text))

    def send(self, jpeg=FACE):
        self.time += 0.05
        self.stream.offer(frame(self.time, jpeg))

    @property
    def is_answered(self):
        return bool(self.answers) and self.answers[-1]["time"] == self.time


async def until(condition, meanwhile=lambda: None):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            meanwhile()
            await asyncio.sleep(0.01)


@asynccontextmanager
async def connected(count):
    cameras = await Camera.objects.abulk_create(Camera(name="Door") for _ in range(count))
    board, stop = Switchboard(), asyncio.Event()
    relaying = asyncio.create_task(board.run())
    working = asyncio.create_task(Worker(current_engine()).run(stop))
    clients = [Client(board, camera.pk) for camera in cameras]
    try:
        await until(lambda: all(client.stream.tracker for client in clients))
        yield clients
    finally:
        for client in clients:
            board.close_stream(client.stream)
        stop.set()
        await working
        relaying.cancel()
        await get_channel_layer().flush()


async def test_under_overload_cameras_take_equal_turns_in_batches(monkeypatch):
    batch_sizes = Counter()

    def counting(steps, update=trackers.update_together):
        batch_sizes[len(steps)] += 1
        return update(steps)

    def flood():
        for greed, client in enumerate(clients):
            for _ in range(1 + greed % 3):
                client.send()

    monkeypatch.setattr(trackers, "update_together", counting)
    monkeypatch.setattr(protocol, "MAX_FRAME_RATE", 10**6)
    async with connected(20) as clients:
        await until(lambda: len(clients[0].answers) >= 9, flood)
        turns = [len(client.answers) for client in clients]
        await until(lambda: all(client.is_answered for client in clients))
    assert min(turns) >= 0.75 * max(turns)
    assert max(batch_sizes) == min(BATCH_SIZES[current_engine().backend.name], 20)


async def test_a_batch_of_a_gpu_s_size_gives_each_camera_its_own_answer(monkeypatch):
    monkeypatch.setitem(BATCH_SIZES, "cpu", BATCH_SIZES["cuda"])
    pictures = [FACE, jpeg_of(None, 240, 180), b"broken"] * 4
    async with connected(len(pictures)) as clients:
        for client, jpeg in zip(clients, pictures, strict=True):
            client.send(jpeg)
        await until(lambda: all(client.is_answered for client in clients))
    seen = [client.answers[0].get("error") or len(client.answers[0]["faces"]) for client in clients]
    assert seen == [1, 0, "bad_frame"] * 4


async def test_a_frame_that_breaks_its_batch_costs_only_its_own_camera(monkeypatch):
    def breaking(steps, update=trackers.update_together):
        if any(picture.width == 200 for _, picture in steps):
            raise ArithmeticError
        return update(steps)

    monkeypatch.setattr(trackers, "update_together", breaking)
    async with connected(2) as (troubled, calm):
        for jpeg in (FACE, jpeg_of("collins", 200, 180), FACE):
            troubled.send(jpeg)
            calm.send()
            await until(lambda: troubled.is_answered and calm.is_answered)
    assert [answer.get("error") for answer in troubled.answers] == [None, "failed", None]
    assert [[face["track"] for face in answer["faces"]] for answer in calm.answers] == [[1]] * 3


async def test_a_tracker_that_hangs_falls_silent_until_it_recovers(monkeypatch):
    recovered = threading.Event()

    def hanging(steps, update=trackers.update_together):
        recovered.wait(PATIENCE)
        return update(steps)

    monkeypatch.setattr(trackers, "update_together", hanging)
    monkeypatch.setattr(service, "STUCK_SECONDS", 0)
    async with connected(1) as (client,):
        client.send()
        await until(lambda: client.answers)
        recovered.set()
        await until(lambda: client.is_answered)
    assert [answer.get("error") for answer in client.answers] == ["no_tracker", None]


async def test_past_the_rate_limit_frames_give_way_but_the_last_is_answered(monkeypatch):
    monkeypatch.setattr(protocol, "MAX_FRAME_RATE", 2)
    async with connected(1) as (client,):
        started = time.monotonic()
        await until(lambda: client.time > 2, client.send)
        await until(lambda: client.is_answered)
    assert len(client.answers) <= 2 * (time.monotonic() - started + BURST_SECONDS) + 1

"""Simulated cameras and viewers, for `benchmarks.live`."""

import asyncio
import itertools
import json
import struct
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from tests.harness.product import Product
from tests.samples import scene
from tracking.media import open_footage

SIZE = (640, 480)
CLIP_FRAMES = 150
LAST_ANSWER_SECONDS = 1.0


@dataclass
class Tally:
    """One camera's frames. Times are in seconds of the monotonic clock."""

    sent: list[float] = field(default_factory=list)
    answered: dict[float, float] = field(default_factory=dict)
    """When each answer came, by when its frame was sent."""
    faces: int = 0

    def delays(self, since: float) -> list[float]:
        return [came - sent for sent, came in self.answered.items() if sent >= since]

    def share(self, since: float) -> float:
        return len(self.delays(since)) / sum(sent >= since for sent in self.sent)


def clip(video: Path | None, rate: int) -> list[bytes]:
    """JPEGs as the camera page makes them, forward and then backward so that they loop."""
    pictures = _from_video(video, rate) if video else _swaying_face(rate)
    jpegs = [_encoded(picture) for picture in pictures]
    return jpegs + jpegs[-2:0:-1]


def empty_room() -> bytes:
    return _encoded(scene())


def _encoded(picture: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def _swaying_face(rate: int) -> list[np.ndarray]:
    noise = np.random.default_rng(0).normal(0, 3, (7, SIZE[1], SIZE[0], 1))
    pictures = []
    for index in range(CLIP_FRAMES):
        turn = index / rate
        face = "collins", 320 + 90 * np.sin(turn), 240 + 25 * np.sin(1.7 * turn)
        picture = scene((*face, 140 + 15 * np.sin(0.6 * turn), 8 * np.sin(1.3 * turn)))
        pictures.append(np.clip(picture + noise[index % 7], 0, 255).astype(np.uint8))
    return pictures


def _from_video(video: Path, rate: int) -> list[np.ndarray]:
    with open_footage(video) as footage:
        ticks = itertools.groupby(footage, lambda frame: int(frame.time * rate + 0.01))
        return [cv2.resize(next(f).bgr, SIZE) for _, f in itertools.islice(ticks, CLIP_FRAMES)]


async def open_camera(product: Product, camera: int, suffix: str = "") -> ClientConnection:
    return await connect(
        f"ws://127.0.0.1:{product.port}/ws/cameras/{camera}/{suffix}",
        additional_headers={"Authorization": f"Bearer {product.token}"},
        compression=None,
        proxy=None,
        open_timeout=60,
    )


async def stream(
    product: Product,
    cameras: Sequence[int],
    jpegs: list[bytes],
    rate: int,
    seconds: float,
    watched: bool = False,
) -> list[Tally]:
    """Each camera keeps its pace whether or not answers come, from its own place in the clip."""
    sockets = [await open_camera(product, camera) for camera in cameras]
    viewers = [asyncio.create_task(_watch(product, camera)) for camera in cameras if watched]
    start, random = time.monotonic(), np.random.default_rng(0)

    async def run(socket: ClientConnection, phase: float, first: int) -> Tally:
        tally = Tally()
        reader = asyncio.create_task(_read(socket, tally))
        for index in range(round(rate * seconds)):
            await asyncio.sleep(start + (index + phase) / rate - time.monotonic())
            tally.sent.append(time.monotonic())
            await socket.send(
                struct.pack("<d", tally.sent[-1]) + jpegs[(first + index) % len(jpegs)]
            )
        await asyncio.sleep(LAST_ANSWER_SECONDS)
        await socket.close()
        await reader
        return tally

    runs = [run(s, random.random(), int(random.integers(len(jpegs)))) for s in sockets]
    tallies = await asyncio.gather(*runs)
    for viewer in viewers:
        viewer.cancel()
    return tallies


async def _watch(product: Product, camera: int) -> None:
    async with await open_camera(product, camera, "view/") as socket:
        while True:
            await socket.send("{}")
            await socket.recv()


async def _read(socket: ClientConnection, tally: Tally) -> None:
    async for text in socket:
        answer = json.loads(text)
        if "error" not in answer:
            tally.answered[answer["time"]] = time.monotonic()
            tally.faces += len(answer["faces"])


async def ask(socket: ClientConnection, capture_time: float, jpeg: bytes) -> list[str]:
    """Send one frame, and return the names in its answer."""
    await socket.send(struct.pack("<d", capture_time) + jpeg)
    while "error" in (answer := json.loads(await socket.recv())):
        pass
    return [face["name"] for face in answer["faces"]]

"""Live speed, on a product that it starts itself: python -m benchmarks.live [--redis] [PART...]

The engine is chosen as usual, with FACETRACK_ENGINE and FACETRACK_MODELS.
"""

import argparse
import asyncio
import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
import uvloop

from benchmarks import load
from tests.harness.product import Product
from tests.harness.services import RedisServer
from tests.harness.system import wait_until

PARTS = ("latency", "cameras", "watched", "overload", "gallery", "failover", "memory")
RATE = 15
WARM_UP_SECONDS = 3
MOST_CAMERAS = 200
HOUR_OF_FRAMES = 3600 * RATE


class Bench:
    def __init__(self, product: Product, tiers: dict[str, int], options: argparse.Namespace):
        self.product = product
        self.tiers = {name: psutil.Process(pid) for name, pid in tiers.items()}
        self.options = options
        self.jpegs = load.clip(options.video, RATE)
        self.camera_ids: list[int] = []

    def latency(self) -> None:
        self._stream(1, load.clip(self.options.video, 30), rate=30)

    def cameras(self) -> None:
        self._stream(self.options.cameras, self.jpegs)

    def watched(self) -> None:
        print("with a viewer for each camera:")
        self._stream(self.options.cameras, self.jpegs, watched=True)

    def overload(self) -> None:
        """The capacity is the most cameras, in steps of 4, that meet the 16-camera target."""
        capacity = self.options.capacity or 0
        while not self.options.capacity and capacity < MOST_CAMERAS // 3:
            share, delay = self._stream(capacity + 4, self.jpegs, seconds=6, quiet=True)
            if share < 0.95 or delay > 0.1:
                break
            capacity += 4
        print(f"capacity: {capacity} cameras; three times that follows")
        self._stream(3 * max(capacity, 4), self.jpegs)

    def gallery(self) -> None:
        """How soon a running camera learns and forgets a person, from the request's answer."""
        jpegs = load.clip(None, RATE)

        async def measure() -> None:
            socket = await load.open_camera(self.product, self._camera_ids(1)[0])
            indexes = iter(range(60 * RATE))

            async def seconds_until(names: list[str]) -> float:
                start = time.monotonic()
                for index in indexes:
                    if await load.ask(socket, time.monotonic(), jpegs[index % len(jpegs)]) == names:
                        return time.monotonic() - start
                    await asyncio.sleep(1 / RATE)
                return math.inf

            await seconds_until([""])
            person = self.product.enroll("New", "collins")
            learnt = await seconds_until(["New"])
            self.product.api.delete(f"/api/people/{person}")
            print(f"a new person is named after {learnt:.2f} s", end=", ")
            print(f"an erased one forgotten after {await seconds_until(['']):.2f} s")
            await socket.close()

        self.product.empty()
        self.camera_ids.clear()
        uvloop.run(measure())
        self.product.enroll("Eileen Collins", "collins")

    def failover(self) -> None:
        if "tracker" not in self.tiers:
            return
        spare = self.product.spawn("tracker")
        wait_until(lambda: self.product.api.get("/api/trackers").json()["count"] == 2)

        async def kill_midway() -> list[load.Tally]:
            asyncio.get_running_loop().call_later(WARM_UP_SECONDS, self.tiers["tracker"].kill)
            return await load.stream(self.product, self._camera_ids(4), self.jpegs, RATE, 9)

        gap = max(np.diff(list(t.answered.values())).max() for t in uvloop.run(kill_midway()))
        print(f"a killed tracker's cameras go without answers for {gap:.2f} s")
        self.tiers["tracker"] = psutil.Process(spare.pid)

    def memory(self) -> None:
        """An hour on one camera's clock, sent as fast as it is answered.

        For half of it one track runs, and then the face leaves and returns every five seconds.
        """
        sizes, empty = [], load.empty_room()

        async def run() -> None:
            async with await load.open_camera(self.product, self._camera_ids(1)[0]) as socket:
                for index in range(1, HOUR_OF_FRAMES + 1):
                    is_away = index > HOUR_OF_FRAMES / 2 and index % (10 * RATE) < 5 * RATE
                    jpeg = empty if is_away else self.jpegs[index % len(self.jpegs)]
                    await load.ask(socket, index / RATE, jpeg)
                    if index % (HOUR_OF_FRAMES // 6) == 0:
                        sizes.append(self._megabytes())

        uvloop.run(run())
        for tier in self.tiers:
            print(f"{tier}, MB after each ten minutes:", *(f"{size[tier]:.0f}" for size in sizes))

    def _stream(
        self,
        count: int,
        jpegs: list[bytes],
        rate: int = RATE,
        seconds: int = 0,
        quiet: bool = False,
        watched: bool = False,
    ) -> tuple[float, float]:
        """Returns the share of frames that were answered, and the 95th percentile of the delay."""
        seconds = WARM_UP_SECONDS + (seconds or self.options.seconds)
        cameras, before = self._camera_ids(count), self._cpu_seconds()
        tallies = uvloop.run(load.stream(self.product, cameras, jpegs, rate, seconds, watched))
        spent = {tier: cpu - before[tier] for tier, cpu in self._cpu_seconds().items()}
        since = tallies[0].sent[0] + WARM_UP_SECONDS
        shares = [tally.share(since) for tally in tallies]
        delays = [delay for tally in tallies for delay in tally.delays(since)] or [math.nan]
        median, p95, p99, worst = 1000 * np.percentile(delays, [50, 95, 99, 100])
        frames = max(sum(len(tally.answered) for tally in tallies), 1)
        if not quiet:
            costs = ", ".join(f"{tier} {1000 * cpu / frames:.2f}" for tier, cpu in spent.items())
            sizes = ", ".join(f"{tier} {size:.0f}" for tier, size in self._megabytes().items())
            room = ", ".join(
                f"{t} {frames / max(cpu, 0.01) / rate:.0f}" for t, cpu in spent.items()
            )
            print(
                f"{count} x {rate} fps: {np.mean(shares):.1%} answered"
                f" ({min(shares):.1%} to {max(shares):.1%} for each camera),"
                f" {sum(tally.faces for tally in tallies) / frames:.2f} faces a frame\n"
                f"  delay, ms: median {median:.1f}, 95% {p95:.1f}, 99% {p99:.1f},"
                f" most {worst:.1f}\n"
                f"  CPU ms for each answered frame: {costs}\n"
                f"  such cameras to a core: {room}\n  memory, MB: {sizes}"
            )
        return float(np.mean(shares)), p95 / 1000

    def _camera_ids(self, count: int) -> list[int]:
        while len(self.camera_ids) < min(count, MOST_CAMERAS):
            self.camera_ids.append(self.product.add_camera())
        return self.camera_ids[:count]

    def _cpu_seconds(self) -> dict[str, float]:
        spent = {tier: sum(process.cpu_times()[:2]) for tier, process in self.tiers.items()}
        return {**spent, "load generator": time.process_time()}

    def _megabytes(self) -> dict[str, float]:
        return {tier: process.memory_info().rss / 1e6 for tier, process in self.tiers.items()}


@contextmanager
def running_product(with_redis: bool) -> Iterator[tuple[Product, dict[str, int]]]:
    """The product on an empty data folder, and the process id of each of its tiers."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = stack.enter_context(RedisServer()) if with_redis else None
        product = Product(folder, REDIS_URL=redis.url if redis else "", DATABASE_URL="")
        stack.enter_context(closing(product))
        server = product.start().server.pid
        if redis:
            tracker = product.spawn("tracker").pid
            yield product, {"web": server, "tracker": tracker, "Redis": redis.process.pid}
        else:
            yield product, {"web and tracker": server}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all but memory"
    )
    parser.add_argument("--redis", action="store_true", help="web and tracker as two processes")
    parser.add_argument("--video", type=Path, help="footage to send in place of a swaying portrait")
    parser.add_argument("--cameras", type=int, default=16)
    parser.add_argument("--capacity", type=int, help="for the overload, if it is known already")
    parser.add_argument("--seconds", type=int, default=15)
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with running_product(options.redis) as (product, tiers):
        bench = Bench(product, tiers, options)
        product.enroll("Eileen Collins", "collins")
        (tracker,) = wait_until(lambda: product.api.get("/api/trackers").json()["items"])
        size = np.mean([len(jpeg) for jpeg in bench.jpegs]) / 1000
        print(
            f"{tracker['engine']} engine on {tracker['device']}, 640 x 480 frames of {size:.0f} kB"
        )
        for part in options.parts or PARTS[:-1]:
            getattr(bench, part)()


if __name__ == "__main__":
    main()

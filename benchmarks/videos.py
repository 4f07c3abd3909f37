"""Videos through the command and the upload: python -m benchmarks.videos GALLERY VIDEO...

It starts the product itself. The engine is chosen as usual, with FACETRACK_ENGINE and
FACETRACK_MODELS. The parts `memory` and `results` use the first video, played in a loop.
"""

import argparse
import io
import math
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import av
import psutil

from tests.harness.product import Product
from tests.harness.services import PostgresServer, RedisServer
from tracking.media import open_video

PARTS = ("speed", "memory", "results")
POLL_SECONDS = 0.05


class Bench:
    def __init__(self, product: Product, worker: psutil.Process, options: argparse.Namespace):
        self.product = product
        self.worker = worker
        self.options = options
        self.peak_bytes = 0

    def speed(self) -> None:
        """The upload counts from its first byte until the CSV has arrived."""
        _header("Video", "Length", "`analyze`", "Upload", "Upload / `analyze`")
        for video in self.options.videos:
            whole, upload = self._fastest(self._analyze, video), self._fastest(self._upload, video)
            times = (f"{each:.2f} s" for each in (_length(video), whole, upload))
            _row(video.name, *times, f"{upload / whole:.2f}")

    def memory(self) -> None:
        _header("Length", "Rows", "Peak of `analyze`", "Peak of the worker")
        for minutes in (self.options.minutes, 10 * self.options.minutes):
            video, peaks = self._looped(minutes), []
            for way in (self._analyze, self._upload):
                self.peak_bytes = 0
                way(video)
                peaks.append(f"{self.peak_bytes / 1e6:.0f} MB")
            rows = (self.product.folder / "faces.csv").read_bytes().count(b"\n") - 1
            _row(f"{minutes:g} min", f"{rows:,}", *peaks)

    def results(self) -> None:
        path, api = self._upload(self._looped(self.options.minutes)), self.product.api
        longest = max(api.get(f"{path}/tracks").json()["items"], key=lambda track: track["faces"])
        _header(f"For {self.options.minutes:g} min of video", "Seconds")
        sequence = f"tracks/{longest['track']}/faces.zip"
        for part in ("timeline", "frames", "faces.csv", "faces.json", "mot.txt", sequence):
            seconds = self._fastest(lambda url: api.get(url).raise_for_status(), f"{path}/{part}")
            _row(f"`{part}`", f"{seconds:.2f}")
        for job in ("naming", "copies/playable.mp4", "copies/annotated.mp4"):
            began = time.monotonic()
            api.post(f"{path}/{job}").raise_for_status()
            self._follow(path, *job.split("/"))
            _row(f"`{job}`", f"{time.monotonic() - began:.2f}")

    def _analyze(self, video: Path) -> None:
        command = self.product.spawn("analyze", video, "--csv", self.product.folder / "faces.csv")
        watched = psutil.Process(command.pid)
        while command.poll() is None:
            self._watch(watched)
        assert command.returncode == 0, command.log

    def _upload(self, video: Path) -> str:
        with video.open("rb") as file:
            answer = self.product.api.post("/api/videos", files={"file": file}).raise_for_status()
        path = f"/api/videos/{answer.json()['id']}"
        self._follow(path)
        self.product.api.get(f"{path}/faces.csv").raise_for_status()
        return path

    def _follow(self, path: str, *keys: str) -> None:
        """Wait for the job that `keys` lead to in the video's description."""
        while True:
            job = self.product.api.get(path).json()
            for key in keys:
                job = job[key]
            if job["status"] == "done":
                return
            assert job["status"] in ("queued", "running"), job
            self._watch(self.worker)

    def _watch(self, process: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            self.peak_bytes = max(self.peak_bytes, process.memory_info().rss)
        time.sleep(POLL_SECONDS)

    def _fastest(self, action: Callable[..., object], argument: object) -> float:
        best = math.inf
        for _ in range(self.options.rounds):
            began = time.monotonic()
            action(argument)
            best = min(best, time.monotonic() - began)
        return best

    def _looped(self, minutes: float) -> Path:
        """As a transport stream, which can be joined end to end."""
        video, once = self.options.videos[0], io.BytesIO()
        with av.open(video) as source, av.open(once, "w", "mpegts") as target:
            stream = target.add_stream_from_template(source.streams.video[0])
            for packet in source.demux(video=0):
                if packet.size:
                    packet.stream = stream
                    target.mux(packet)
        path = self.product.folder / "loop.ts"
        with path.open("wb") as file:
            file.writelines([once.getvalue()] * math.ceil(60 * minutes / _length(video)))
        return path


def _length(video: Path) -> float:
    with open_video(video) as footage:
        return footage.duration or max(frame.time for frame in footage)


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _header(*titles: str) -> None:
    _row(*titles)
    print("|---" * len(titles) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gallery", type=Path, help="a folder of photos to enroll")
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--minutes", type=float, default=1, help="the loop's length")
    parser.add_argument("--rounds", type=int, default=3, help="the fastest one counts")
    parser.add_argument("--cluster", action="store_true", help="on Redis and PostgreSQL")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder, environment = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if options.cluster:
            environment["REDIS_URL"] = stack.enter_context(RedisServer()).url
            environment["DATABASE_URL"] = stack.enter_context(PostgresServer()).new_database()
        product = stack.enter_context(closing(Product(folder, **environment)))
        product.run("enroll", options.gallery, check=False)
        parent = product.spawn("worker") if options.cluster else product.start().server
        if options.cluster:
            product.start()
        product.api.get("/api/videos").raise_for_status()
        worker = next(child for child in parent.children() if "videos" in child.cmdline())
        bench = Bench(product, worker, options)
        for part in options.only:
            getattr(bench, part)()
            print()


if __name__ == "__main__":
    main()

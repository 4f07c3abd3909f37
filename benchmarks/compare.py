"""The product beside its peers on a suite: python -m benchmarks.compare SUITE MODELS

The product runs through its `enroll` and `analyze` commands. Each contender has a process of its
own, and they take turns. Speed is in frames per CPU-second, with decoding and without start-up.
"""

import argparse
import csv
import io
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

from benchmarks.peers import PEERS
from benchmarks.score import Row, score
from facetrack_web.environment import prepare_process
from tracking.media import open_footage

CONTENDERS = ("neural", "builtin", "subspace", *PEERS, "decoding")
Analyzer = Callable[[list[Path]], tuple[list[Row], float]]
_analyzer: Analyzer


def product(engine: str, photos: Path, models: Path, folder: Path) -> Analyzer:
    import django
    from django.core.management import call_command

    os.environ.update(
        FACETRACK_DATA=str(folder), FACETRACK_MODELS=str(models), FACETRACK_ENGINE=engine
    )
    django.setup()
    call_command("migrate", verbosity=0)
    if photos.is_dir():
        with suppress(SystemExit):  # refused photos are reported, and count against the score
            call_command("enroll", photos, stdout=io.StringIO())

    def analyze(inputs: list[Path]) -> tuple[list[Row], float]:
        began = time.process_time()
        call_command("analyze", *inputs, "--csv", folder / "faces.csv", stdout=io.StringIO())
        seconds = time.process_time() - began
        with (folder / "faces.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file)), seconds

    return analyze


def timed(rows_of: Callable[[Path], list[Row]]) -> Analyzer:
    def analyze(inputs: list[Path]) -> tuple[list[Row], float]:
        began = time.process_time()
        return [row for path in inputs for row in rows_of(path)], time.process_time() - began

    return analyze


def count_frames(path: Path) -> int:
    with open_footage(path) as footage:
        return sum(1 for _ in footage)


def only_decode(path: Path) -> list[Row]:
    count_frames(path)
    return []


def set_up(name: str, suite: Path, models: Path, folder: Path) -> None:
    global _analyzer
    prepare_process()
    if name == "decoding":
        _analyzer = timed(only_decode)
    elif name in PEERS:
        peer = PEERS[name](models)
        peer.enroll(sorted(suite.glob("gallery/*")))
        _analyzer = timed(lambda path: list(peer.analyze(path)))
    else:
        _analyzer = product(name, suite / "gallery", models, folder / name)


def run(inputs: list[Path]) -> tuple[list[Row], float]:
    return _analyzer(inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    parser.add_argument("--rounds", type=int, default=1, help="the fastest one counts")
    options = parser.parse_args()
    prepare_process()
    inputs = sorted(options.suite.glob("inputs/*"))
    groups = {path.stem: [path] for path in inputs} if len(inputs) <= 5 else {"all": inputs}
    frames = {group: sum(map(count_frames, paths)) for group, paths in groups.items()}
    speeds = {name: dict.fromkeys(groups, 0.0) for name in options.only}
    rows: dict[str, dict[str, list[Row]]] = {name: {} for name in options.only}
    with ExitStack() as stack:
        setting = (
            options.suite,
            options.models,
            Path(stack.enter_context(tempfile.TemporaryDirectory())),
        )
        workers = {
            name: stack.enter_context(
                ProcessPoolExecutor(1, get_context("spawn"), set_up, (name, *setting))
            )
            for name in options.only
        }
        for group in list(groups) * options.rounds:
            for name, worker in workers.items():
                rows[name][group], seconds = worker.submit(run, groups[group]).result()
                speeds[name][group] = max(speeds[name][group], frames[group] / seconds)

    print("| |", " | ".join(groups), "| geometric mean | accuracy |")
    print("|---" * (len(groups) + 3) + "|")
    for name, by_group in speeds.items():
        found = [row for group in rows[name].values() for row in group]
        scores = score(options.suite, found) if name != "decoding" else {}
        figures = [
            f"{speed:.0f}" for speed in (*by_group.values(), geometric_mean(by_group.values()))
        ]
        accuracy = ", ".join(f"{metric} {value:g}" for metric, value in scores.items())
        print("|", " | ".join([name, *figures, accuracy]), "|")


if __name__ == "__main__":
    main()

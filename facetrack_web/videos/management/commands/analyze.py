import os
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from enrollment.engine import current_engine
from enrollment.folders import files_in
from enrollment.gallery import load_gallery, update_gallery
from facetrack_web.videos.formats import CSV_HEADER, as_csv
from facetrack_web.videos.scratch import scratch_file
from tracking.analysis import analyze
from tracking.backend import DeviceError
from tracking.engines import EngineError
from tracking.frames import Frame
from tracking.media import Footage, MediaError, open_footage

BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"


class Command(BaseCommand):
    help = "Track and name the faces in videos or photos, and write one CSV row for each face."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "inputs", nargs="+", type=Path, metavar="INPUT", help="video, photo or folder"
        )
        parser.add_argument("--csv", required=True, type=Path, metavar="OUT", help="for results")

    def handle(self, *args: Any, inputs: list[Path], csv: Path, **options: Any) -> None:
        # `--csv *.mp4` would put the results in place of the first video.
        if csv.is_file() and _is_footage(csv):
            raise CommandError(f"{csv} is a video or a photo. Choose another file for the results.")
        results = csv.resolve()
        inputs = [file for path in inputs for file in files_in(path) if file.resolve() != results]
        try:
            self.engine = current_engine()
        except (EngineError, DeviceError) as error:
            raise CommandError(error) from error
        with _bar("Rebuilding the gallery", 1) as bar:
            update_gallery(self.engine, lambda done, total: bar.update(done / total - bar.n))
        self.gallery = load_gallery(self.engine)
        try:
            with csv.open("w", encoding="utf-8", errors="replace", newline="") as out:
                out.write(CSV_HEADER)
                refused = self._analyze_all(inputs, out)
        except OSError as error:
            raise CommandError(f"{csv} cannot be written: {error.strerror}.") from error
        if refused:
            raise SystemExit(1)

    def _analyze_all(self, inputs: list[Path], out: TextIO) -> int:
        refused = 0
        with _bar("Analyzing", len(inputs)) as bar:
            for index, path in enumerate(inputs):
                try:
                    self._analyze(path, out, bar)
                except MediaError as error:
                    refused += 1
                    self._tell(self.stderr, path, str(error))
                bar.update(index + 1 - bar.n)
        return refused

    def _analyze(self, path: Path, out: TextIO, bar: "tqdm[Any]") -> None:
        with scratch_file() as rows, open_footage(path) as footage:
            analysis = analyze(self.engine, self.gallery, _advancing(bar, footage), spool=rows)
            verdicts = {number: track.verdict for number, track in analysis.tracks.items()}
            out.writelines(as_csv(path.name, analysis.chunks, verdicts))
        named = sum(verdict.person_id is not None for verdict in verdicts.values())
        self._tell(self.stdout, path, f"{len(verdicts)} tracked, {named} named")
        if footage.warning:
            self._tell(self.stderr, path, footage.warning)

    def _tell(self, stream: Any, path: Path, message: str) -> None:
        with tqdm.external_write_mode():
            stream.write(f"{os.fsencode(path).decode(errors='replace')}: {message}")


def _is_footage(path: Path) -> bool:
    try:
        with open_footage(path):
            return True
    except MediaError:
        return False


def _bar(title: str, total: int) -> "tqdm[Any]":
    """Shown only on a terminal, and only if the work takes a while."""
    return tqdm(desc=title, total=total, bar_format=BAR, disable=None, delay=1, leave=False)


def _advancing(bar: "tqdm[Any]", footage: Footage) -> Iterator[Frame]:
    before = bar.n
    for frame in footage:
        bar.update(before + footage.progress - bar.n)
        yield frame

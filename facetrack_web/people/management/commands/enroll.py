from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from enrollment.audit import Actor
from enrollment.engine import current_engine
from enrollment.errors import Refusal
from enrollment.folders import enroll_files, photos_by_person
from enrollment.gallery import update_gallery
from enrollment.people import Enrolled


class Command(BaseCommand):
    help = (
        "Enroll people from photos named Name.jpg, or kept in Name/ subfolders. "
        "By running it you confirm that they consent."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="folder or photo")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        groups = photos_by_person(paths)
        if not groups:
            raise CommandError("There are no photos there.")
        # First, so that a face is recognised as known also after a change of engine.
        with tqdm(desc="Rebuilding the gallery", unit="photo", disable=None, delay=1) as bar:
            update_gallery(current_engine(), lambda done, total: _advance(bar, total))
        actor, tally = Actor.on_command_line(), Counter[str]()
        with tqdm(total=sum(len(g.files) for g in groups), unit="photo", disable=None) as bar:
            for group in groups:
                for path, outcome in enroll_files(group, actor):
                    tally.update(self._report(path, outcome))
                    bar.update()
        self.stdout.write(
            f"New people: {tally['people']}. New photos: {tally['photos']}. "
            f"Already enrolled: {tally['known']}. Refused: {tally['refused']}."
        )
        if tally["refused"]:
            raise SystemExit(1)

    def _report(self, path: Path, outcome: Enrolled | Refusal) -> list[str]:
        """Tell what needs the user's attention, and return what the outcome counts as."""
        if isinstance(outcome, Refusal):
            self._tell(path, str(outcome))
            return ["refused"]
        if other := outcome.resembles:
            self._tell(path, f"Enrolled, but it looks like {other.name} (person {other.pk}).")
        if outcome.new_person:
            return ["people", "photos"]
        return ["photos" if outcome.new_photo else "known"]

    def _tell(self, path: Path, message: str) -> None:
        with tqdm.external_write_mode():
            self.stderr.write(f"{path}: {message}")


def _advance(bar: "tqdm[Any]", total: int) -> None:
    bar.total = total
    bar.update()

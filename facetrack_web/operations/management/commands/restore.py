from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from enrollment.errors import Refusal
from facetrack_web.operations.backup.archive import restore


class Command(BaseCommand):
    help = "Fill this installation, on SQLite or PostgreSQL, from a backup. Stop facetrack first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="discard all that is here now")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        try:
            restore(file, replace)
        except (Refusal, OSError) as error:
            raise CommandError(error) from None
        self.stdout.write(f"Restored {file}.")

from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from enrollment.errors import Refusal
from facetrack_web.operations.backup.archive import back_up


class Command(BaseCommand):
    help = "Write the database and all stored files into one file. facetrack may be running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            missing = back_up(file)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}.") from None
        if missing:
            self.stderr.write(f"{missing} stored files were gone before they could be copied.")
        self.stdout.write(f"Wrote {file}. It holds faces and names, and is not encrypted.")

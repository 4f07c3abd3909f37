from typing import Any

from django.core.management import BaseCommand, CommandError

from facetrack_web.operations.health import readiness


class Command(BaseCommand):
    help = "Exit with 1 unless the database, the stored files and Redis can be reached from here."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if failed := [name for name, passed in readiness().items() if not passed]:
            raise CommandError(f"Out of reach: {', '.join(failed)}.")
        self.stdout.write("Healthy.")

from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from enrollment.errors import Refusal
from facetrack_web.accounts.setup import setup_path
from facetrack_web.operations.address import add_listening_arguments, address_of
from facetrack_web.operations.engine_choice import choose_engine
from facetrack_web.operations.server import serve
from tracking.backend import DeviceError
from tracking.engines import EngineError


class Command(BaseCommand):
    help = "Run facetrack. With REDIS_URL, run only its web tier."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add_listening_arguments(parser)

    def handle(
        self, *args: Any, host: str, port: int, https: Path | bool | None, **options: Any
    ) -> None:
        self._say(f"Data folder: {settings.FACETRACK_DATA}")
        try:
            choose_engine(self._say)
        except (EngineError, DeviceError) as error:
            raise CommandError(error) from None
        certificate = self._certificate(https) if https else None
        if settings.REDIS_URL:
            self._say("This is the web tier only. Also run the commands `tracker` and `worker`.")
        address = settings.FACETRACK_URL or address_of(host, port, bool(https))
        greeting = f"facetrack is ready at {address}/ (Ctrl-C stops it)"
        if path := setup_path():
            greeting += (
                f"\n\nCreate the administrator with this one-time link:\n  {address}{path}\n"
            )
        connection.close()
        try:
            serve(host, port, certificate, on_ready=lambda: self._say(greeting))
        except Refusal as refusal:
            raise CommandError(refusal) from None

    def _certificate(self, choice: Path | bool) -> Path:
        from facetrack_web.operations.certificate import fingerprint, self_signed

        if not settings.FACETRACK_URL.startswith("https:"):
            raise CommandError("With --https, FACETRACK_URL must begin with https://.")
        if isinstance(choice, bool):
            choice = self_signed(settings.FACETRACK_DATA, settings.ALLOWED_HOSTS)
            self._say("The certificate is self-signed, so each browser warns once.")
        try:
            self._say(f"Certificate (SHA-256): {fingerprint(choice)}")
        except (OSError, ValueError) as error:
            raise CommandError(f"The certificate cannot be read: {error}") from None
        return choice

    def _say(self, text: str) -> None:
        self.stdout.write(text + "\n")
        self.stdout.flush()

from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from enrollment.errors import Refusal
from facetrack_web.accounts.tokens import create_token
from facetrack_web.accounts.users import administrator_named


class Command(BaseCommand):
    help = "Print a new API token for the administrator NAME, who is created if need be."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        try:
            user = administrator_named(name)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        self.stdout.write(create_token(user, "Command line")[1])

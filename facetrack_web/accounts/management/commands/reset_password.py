import secrets
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from facetrack_web.accounts.models import User
from facetrack_web.accounts.users import change_user, find_user


class Command(BaseCommand):
    help = "Give a user a new random password, log them out everywhere, and print the password."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        user = find_user(name)
        if user is None:
            known = ", ".join(User.objects.values_list("username", flat=True)) or "none yet"
            raise CommandError(f"There is no user {name}. Users: {known}.")
        password = secrets.token_urlsafe(12)
        change_user(user, password=password)
        if not user.is_active:
            self.stderr.write("This user is disabled, and cannot log in until enabled again.")
        self.stdout.write("The new password, which can be changed on the Account page:")
        self.stdout.write(password)

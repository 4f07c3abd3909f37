"""The `facetrack` command, which `manage.py` also runs."""

import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from facetrack_web.environment import prepare_process
from facetrack_web.operations.address import adopt_public_address

_SKIP_MIGRATING = {"help", "version", "check", "makemigrations", "migrate", "health"}


def main() -> None:
    prepare_process()
    program, *arguments = sys.argv
    command, *options = arguments or ["help"]
    if not command.startswith("-"):
        command = command.replace("-", "_")
    if command == "serve":
        adopt_public_address(options)
    try:
        django.setup()
        if command not in _SKIP_MIGRATING and not {"-h", "--help", "--version"} & {*arguments}:
            from facetrack_web.operations.schema import migrate_if_needed

            migrate_if_needed()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database cannot be used: {error}")
    execute_from_command_line([program, command, *options])

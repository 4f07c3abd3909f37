"""Keeps the database's tables up to date, so that no command needs a step before it."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from facetrack_web.data_folder import setup_lock

_ADVISORY_LOCK = int.from_bytes(b"facetrac")


def migrate_if_needed() -> None:
    try:
        with setup_lock(settings.FACETRACK_DATA):
            with connection.cursor() as cursor:
                if connection.vendor == "sqlite":
                    # The file remembers the mode, and changing it does not wait for other writers.
                    cursor.execute("PRAGMA journal_mode=WAL")
                else:
                    # Against other machines. Closing the connection releases it.
                    cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
    finally:
        connection.close()

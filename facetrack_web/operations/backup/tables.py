"""Rows in a form that SQLite and PostgreSQL both read and write.

Django's own fixtures round times to milliseconds, and are loaded one row at a time.
"""

import base64
import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO, Any

from django.apps import apps
from django.db import connection, transaction
from django.db.models import AutoField, Model
from django.utils.duration import duration_string

_BATCH_ROWS = 1000


def own_models() -> list[type[Model]]:
    """Django's tables hold only sessions, and what migrating puts there."""
    own_apps = (app for app in apps.get_app_configs() if not app.name.startswith("django."))
    return [model for app in own_apps for model in app.get_models(include_auto_created=True)]


def columns(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same moment, and writers go on meanwhile."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def write_rows(model: type[Model], file: IO[bytes]) -> None:
    rows = model._base_manager.order_by("pk").values_list(*columns(model))
    for row in rows.iterator(_BATCH_ROWS):
        file.write(json.dumps(row, default=_as_text).encode() + b"\n")


def replace_rows(model: type[Model], lines: Iterable[bytes]) -> None:
    """In plain SQL, so that no default, signal or cascade alters them. Needs a transaction."""
    fields = model._meta.concrete_fields
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    names = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    rows = (
        [
            field.get_db_prep_save(None if value is None else field.to_python(value), connection)
            for field, value in zip(fields, json.loads(line), strict=True)
        ]
        for line in lines
    )
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")
        while batch := list(itertools.islice(rows, _BATCH_ROWS)):
            cursor.executemany(insert, batch)


def last_id(model: type[Model]) -> int:
    """The highest id ever given. The audit log still means the erased person who had it."""
    if not isinstance(model._meta.pk, AutoField):
        return 0
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(query, [table, model._meta.pk.column])
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        return int(cursor.fetchone()[0] or 0)


def set_last_id(model: type[Model], number: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(query, [table, model._meta.pk.column, number])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, number])


def _as_text(value: Any) -> str:
    """In the form that the field's `to_python` reads."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_string(value) if isinstance(value, timedelta) else str(value)

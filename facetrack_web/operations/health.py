"""Whether the services that a web process depends on answer."""

import os

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection


def readiness() -> dict[str, bool]:
    checks = {"database": database_answers(), "files": os.access(settings.MEDIA_ROOT, os.W_OK)}
    if settings.REDIS_URL:
        checks["redis"] = _redis_answers()
    return checks


def database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return False
    return True


def _redis_answers() -> bool:
    import redis  # Here, to spare the start of an installation that has no Redis.

    limits = {"socket_timeout": 2, "socket_connect_timeout": 2}
    try:
        with redis.Redis.from_url(settings.REDIS_URL, **limits) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False

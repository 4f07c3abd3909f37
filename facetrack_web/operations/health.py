"""Whether the services that a web process depends on answer."""

import os

import redis
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection


def redis_client() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)


def readiness() -> dict[str, bool]:
    checks = {"database": _database_answers(), "files": os.access(settings.MEDIA_ROOT, os.W_OK)}
    if settings.REDIS_URL:
        checks["redis"] = _redis_answers()
    return checks


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return False
    return True


def _redis_answers() -> bool:
    try:
        with redis_client() as client:
            return bool(client.ping())
    except redis.RedisError:
        return False

"""Settings for tests that run Django in their own process, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

from facetrack_web.environment import prepare_process

_data = tempfile.mkdtemp(prefix="facetrack-tests-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL", "FACETRACK_URL"):
    os.environ.pop(_name, None)
os.environ["FACETRACK_DATA"] = _data
os.environ.setdefault("FACETRACK_ENGINE", "builtin")
os.environ["HF_HUB_OFFLINE"] = "1"
# Playwright leaves an event loop running in the main thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
prepare_process()

from facetrack_web.settings import *  # noqa: E402, F403

# A file, as in production: threads cannot wait for each other on an in-memory database.
DATABASES["default"]["TEST"] = {"NAME": f"{_data}/test.sqlite3"}  # noqa: F405
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA journal_mode=WAL"  # noqa: F405
# It closes the connection, and with that the transaction that a test runs in.
MIDDLEWARE.remove("facetrack_web.middleware.taking_turns")  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

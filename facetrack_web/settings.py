"""Django's settings, all derived from the environment variables in docs/install.md."""

import math
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from facetrack_web import data_folder

django_stubs_ext.monkeypatch()


def _folder(name: str, default: Path) -> Path:
    return Path(os.environ.get(name) or default).expanduser().resolve()


def _choice(name: str, *choices: str) -> str:
    value = os.environ.get(name) or choices[0]
    if value not in choices:
        raise ImproperlyConfigured(f"{name} is {value!r}; use one of {', '.join(choices)}.")
    return value


def _period(name: str, default: float) -> float:
    try:
        value = float(os.environ.get(name) or default)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 100_000:
        raise ImproperlyConfigured(f"{name} must be a number from 0 to 100000.")
    return value


FACETRACK_DATA = _folder("FACETRACK_DATA", platformdirs.user_data_path("facetrack", False))
FACETRACK_MODELS = _folder("FACETRACK_MODELS", FACETRACK_DATA / "models")
FACETRACK_ENGINE = _choice("FACETRACK_ENGINE", "auto", "neural", "builtin", "subspace")
FACETRACK_DEVICE = _choice("FACETRACK_DEVICE", "auto", "cpu", "cuda")
FACETRACK_URL = os.environ.get("FACETRACK_URL", "").rstrip("/").lower()
REDIS_URL = os.environ.get("REDIS_URL", "")
SIGHTING_DAYS = _period("FACETRACK_SIGHTING_DAYS", 30)
UNKNOWN_SIGHTING_HOURS = _period("FACETRACK_UNKNOWN_SIGHTING_HOURS", 24)

data_folder.prepare(FACETRACK_DATA)
SECRET_KEY = data_folder.secret_key(FACETRACK_DATA)
FRONTEND = Path(__file__).resolve().parent.parent / "frontend"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "enrollment",
    "enrollment.eigenspaces",
    "facetrack_web.accounts",
    "facetrack_web.operations",
    "facetrack_web.people",
    "facetrack_web.live",
    "facetrack_web.videos",
    "facetrack_web.poses",
]
MIDDLEWARE = [
    "facetrack_web.middleware.taking_turns",
    "django.middleware.security.SecurityMiddleware",
    "facetrack_web.middleware.PrivateHeadersMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "facetrack_web.accounts.middleware.AccessMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "facetrack_web.urls"
ASGI_APPLICATION = "facetrack_web.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONTEND / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The public address

_address = urlsplit(FACETRACK_URL)
if FACETRACK_URL and not (
    _address.scheme in ("http", "https") and _address.hostname and not _address.path
):
    raise ImproperlyConfigured("FACETRACK_URL must look like https://faces.example.org[:port].")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _address.hostname:
    ALLOWED_HOSTS.append(
        f"[{_address.hostname}]" if ":" in _address.hostname else _address.hostname
    )
    # Browsers leave the scheme's own port out of an origin.
    FACETRACK_URL = FACETRACK_URL.removesuffix(":443" if _address.scheme == "https" else ":80")
    CSRF_TRUSTED_ORIGINS = [FACETRACK_URL]
if _address.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(FACETRACK_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^readyz$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "/login/"
CSRF_FAILURE_VIEW = "facetrack_web.errors.stale_form"
NINJA_PAGINATION_CLASS = "facetrack_web.paging.Paging"

# Storage

_database: dict[str, Any]
if _database_url := os.environ.get("DATABASE_URL"):
    if urlsplit(_database_url).scheme not in ("postgres", "postgresql", "sqlite"):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME."
        )
    _database = dict(dj_database_url.parse(_database_url))
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_folder.database_file(FACETRACK_DATA),
    }
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["OPTIONS"] = {
        # A transaction that starts by reading cannot wait for the write lock: it fails at once.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # secure_delete zeroes deleted rows, so that an erased person leaves no free page behind.
        "init_command": "PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": _database}

MEDIA_ROOT = FACETRACK_DATA / "files"
FILE_UPLOAD_TEMP_DIR = FACETRACK_DATA / "tmp"
# An erasure rewrites the database through a full copy, which must not leave the data folder.
os.environ["SQLITE_TMPDIR"] = str(FILE_UPLOAD_TEMP_DIR)
FILE_UPLOAD_PERMISSIONS = data_folder.OWNER_ONLY_FILE
FILE_UPLOAD_DIRECTORY_PERMISSIONS = data_folder.OWNER_ONLY_FOLDER

# Messages between processes

_layer: dict[str, Any]
if REDIS_URL:
    if urlsplit(REDIS_URL).scheme not in ("redis", "rediss"):
        raise ImproperlyConfigured("REDIS_URL must look like redis://[:PASSWORD@]HOST[:PORT][/0].")
    _layer = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL], "prefix": "facetrack"},
    }
else:
    _layer = {"BACKEND": "channels.layers.InMemoryChannelLayer"}
CHANNEL_LAYERS = {"default": _layer}

# There is no access log, because a query string can hold a name.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "facetrack_web.logs.WithoutTokens",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # A traceback each second while Redis is down, which the live app reports in one line.
        "channels_redis.pubsub": {"level": "CRITICAL"},
        "enrollment": {"level": "INFO"},
        "facetrack_web": {"level": "INFO"},
    },
}

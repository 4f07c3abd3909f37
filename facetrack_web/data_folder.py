"""The folder that holds everything an installation stores."""

import secrets
import stat
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

OWNER_ONLY_FOLDER = 0o700
OWNER_ONLY_FILE = 0o600


def prepare(folder: Path) -> None:
    """Create the folder, and close it to other users: it holds biometric data."""
    try:
        if folder.exists() and folder.stat().st_mode & stat.S_ISVTX:
            raise ImproperlyConfigured(
                f"FACETRACK_DATA is {folder}, which all users share. Name a folder inside it."
            )
        for path in (folder, folder / "files", folder / "tmp"):
            path.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        folder.chmod(OWNER_ONLY_FOLDER)
        if not (database := database_file(folder)).exists():
            database.touch(OWNER_ONLY_FILE)  # SQLite gives its log the same mode.
    except OSError as error:
        raise ImproperlyConfigured(f"The data folder cannot be used: {error}") from error


def database_file(folder: Path) -> Path:
    return folder / "facetrack.sqlite3"


def setup_lock(folder: Path) -> FileLock:
    """Held while the folder is filled, since several commands may start on an empty one."""
    return FileLock(folder / "setup.lock", mode=OWNER_ONLY_FILE)


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        with setup_lock(folder):
            if not path.exists():
                write_private(path, secrets.token_urlsafe(48).encode())
    return path.read_text().strip()


def write_private(path: Path, content: bytes) -> None:
    """Write a file that only the owner can read, and that no reader sees half written."""
    draft = path.with_name(f".{secrets.token_hex(8)}")
    draft.touch(OWNER_ONLY_FILE)
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import File


@contextmanager
def scratch_file() -> Iterator["File[bytes]"]:
    """It has no name on disk, so that not even a crash leaves it behind."""
    with tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        yield File(file, "scratch")

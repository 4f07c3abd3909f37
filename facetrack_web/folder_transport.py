"""A Celery transport for one machine: a queue is a folder, and a message a file.

Kombu's own file transport shows a message to readers before it is written, moves it through the
system's temporary folder, and needs pywin32 on Windows.
"""

import json
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual

from facetrack_web.data_folder import OWNER_ONLY_FOLDER, write_private


def _folder(queue: str) -> Path:
    return Path(settings.FACETRACK_DATA, f"queue-{queue}")


def _waiting(queue: str) -> list[Path]:
    return sorted(_folder(queue).glob("*.json"))


class Channel(virtual.Channel):
    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        _folder(queue).mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
        name = f"{time.time_ns():020}-{uuid.uuid4().hex}.json"
        write_private(_folder(queue) / name, json.dumps(message).encode())

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in _waiting(queue):
            try:
                content = path.read_bytes()
                path.unlink()
            except FileNotFoundError:
                continue  # Of several readers, the one that removes the file has the message.
            if content:  # A power cut can leave an empty file; the sweeper sends its job again.
                return json.loads(content)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(_waiting(queue))

    def _purge(self, queue: str) -> int:
        paths = _waiting(queue)
        for path in paths:
            path.unlink(missing_ok=True)
        return len(paths)


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    polling_interval = 0.1

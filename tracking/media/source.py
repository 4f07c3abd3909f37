"""An input's bytes, without its name."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from tracking.media.limits import MediaError

Source: TypeAlias = Path | IO[bytes]


class Content:
    """A seekable file that has no `name`, because FFmpeg would trust its extension."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        file.seek(0, io.SEEK_END)
        self.size = file.tell()
        file.seek(0)
        self.head = file.read(512)
        file.seek(0)
        self.read, self.tell = file.read, file.tell

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        # A damaged index can point before the file's start. FFmpeg expects an error code for that.
        try:
            self.file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1
        return self.file.tell()


@contextmanager
def open_content(source: Source) -> Iterator[Content]:
    """A file that the caller opened is rewound afterwards and left open."""
    with ExitStack() as stack:
        try:
            if isinstance(source, Path):
                content = Content(stack.enter_context(source.open("rb")))
            else:
                content = Content(source)
                stack.callback(content.seek, 0)
        except OSError as error:
            raise MediaError(f"The file cannot be read: {error.strerror or error}.") from error
        if content.size == 0:
            raise MediaError("The file is empty.")
        yield content

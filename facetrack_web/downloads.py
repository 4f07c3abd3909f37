"""Responses that send a file of any size without holding it in memory.

Under ASGI, Django's `FileResponse` reads the whole file first and ignores `Range`.
"""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from typing import IO

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_BYTES = 256 * 1024
_SINGLE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII)


def stored_file(
    request: HttpRequest, name: str | None, content_type: str, download_as: str | None = None
) -> HttpResponseBase:
    """Send the file that Django's storage keeps under `name`; 404 if there is none."""
    if not name:
        raise Http404
    try:
        file = default_storage.open(name)
    except FileNotFoundError:
        raise Http404 from None
    return open_file(request, file, content_type, download_as)


def open_file(
    request: HttpRequest, file: IO[bytes], content_type: str, download_as: str | None = None
) -> HttpResponseBase:
    """Send a seekable file, or the one range of it that was asked for, and close it."""
    file.seek(0, os.SEEK_END)
    size = file.tell()
    part = _requested_range(request.headers.get("Range", ""), size)
    if part is not None and not part:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    span = part or range(size)
    response = StreamingHttpResponse(_Chunks(file, span), content_type=content_type)
    response["Content-Length"] = len(span)
    response["Accept-Ranges"] = "bytes"
    if part:
        response.status_code = 206
        response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    if download_as:
        response["Content-Disposition"] = attachment(download_as)
    return response


def attachment(filename: str) -> str:
    """The `Content-Disposition` that saves a response under a name that a user chose."""
    safe = re.sub(r"[\x00-\x1f\x7f/\\]", "_", filename)
    return content_disposition_header(as_attachment=True, filename=safe) or "attachment"


def _requested_range(header: str, size: int) -> range | None:
    """None for the whole file, which may answer any odd header; empty if past the end."""
    match = _SINGLE_RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


class _Chunks:
    """Not a plain generator, because Django closes only content that has `close`."""

    def __init__(self, file: IO[bytes], span: range) -> None:
        self._file = file
        self._span = span
        self.close = file.close

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with self._file:
            self._file.seek(self._span.start)
            for start in self._span[::CHUNK_BYTES]:
                length = min(CHUNK_BYTES, self._span.stop - start)
                yield await asyncio.to_thread(self._file.read, length)

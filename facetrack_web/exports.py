"""Downloads that are made while they are sent, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import itertools
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse

from facetrack_web.downloads import attachment

CSV_TYPE = "text/csv; charset=utf-8"
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
ROWS_A_CHUNK = 1000


def as_text(cell: object) -> object:
    """A string that a spreadsheet would run as a formula gets an apostrophe before it."""
    if isinstance(cell, str) and (cell[:1] in ("\t", "\r") or cell.lstrip()[:1] in FORMULA_STARTS):
        return f"'{cell}"
    return cell


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    """Pass numbers as numbers: the string "-1" would be marked as text."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(as_text, row) for row in rows)
    return buffer.getvalue()


def csv_download(
    filename: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> StreamingHttpResponse:
    """`rows` is read lazily and may query the database."""
    remaining = itertools.chain([header], rows)
    chunks = iter(lambda: csv_lines(itertools.islice(remaining, ROWS_A_CHUNK)), "")
    return streamed_download(filename, CSV_TYPE, chunks)


def streamed_download(
    filename: str, content_type: str, chunks: Iterable[str] | Iterable[bytes]
) -> StreamingHttpResponse:
    response = StreamingHttpResponse(_one_at_a_time(iter(chunks)), content_type=content_type)
    response["Content-Disposition"] = attachment(filename)
    return response


async def _one_at_a_time(chunks: Iterator[str | bytes]) -> AsyncIterator[str | bytes]:
    """Under ASGI, Django would gather all of a plain iterator before it sent any."""
    take = sync_to_async(lambda: next(chunks, None))
    while (chunk := await take()) is not None:
        yield chunk

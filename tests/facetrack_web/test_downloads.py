import io

import pytest
from asgiref.sync import async_to_sync
from django.http import Http404

from facetrack_web.downloads import CHUNK_BYTES, attachment, open_file, stored_file

CONTENT = bytes(range(251)) * (CHUNK_BYTES // 100)
SIZE = len(CONTENT)


@async_to_sync
async def chunks_of(response):
    return [chunk async for chunk in response]


def fetch(rf, header):
    request = rf.get("/", headers={"Range": header})
    return open_file(request, io.BytesIO(CONTENT), "video/mp4")


@pytest.mark.parametrize(
    ("header", "first", "last"),
    [
        ("bytes=0-0", 0, 0),
        ("bytes=100-", 100, SIZE - 1),
        ("bytes=-7", SIZE - 7, SIZE - 1),
        (f"bytes=5-{CHUNK_BYTES + 5}", 5, CHUNK_BYTES + 5),
        (f"bytes=5-{SIZE * 2}", 5, SIZE - 1),
    ],
)
def test_a_range_gives_those_bytes(rf, header, first, last):
    response = fetch(rf, header)
    assert response.status_code == 206
    assert response["Content-Range"] == f"bytes {first}-{last}/{SIZE}"
    assert int(response["Content-Length"]) == last - first + 1
    assert b"".join(chunks_of(response)) == CONTENT[first : last + 1]


@pytest.mark.parametrize("header", ["", "bytes=-", "bytes=9-3", "bytes=0-1,4-5", "lines=1-2"])
def test_any_other_header_gives_the_whole_file_in_chunks(rf, header):
    response = fetch(rf, header)
    chunks = chunks_of(response)
    assert response.status_code == 200
    assert b"".join(chunks) == CONTENT
    assert max(map(len, chunks)) == CHUNK_BYTES


@pytest.mark.parametrize("header", [f"bytes={SIZE}-", "bytes=-0"])
def test_a_range_past_the_end_is_refused(rf, header):
    assert fetch(rf, header).status_code == 416


def test_a_missing_file_is_not_found(rf):
    with pytest.raises(Http404):
        stored_file(rf.get("/"), "gone.jpg", "image/jpeg")


def test_a_file_name_stays_inside_its_header():
    assert attachment('a"\r\n/b.csv') == r'attachment; filename="a\"___b.csv"'
    assert attachment("Zoë.csv") == "attachment; filename*=utf-8''Zo%C3%AB.csv"

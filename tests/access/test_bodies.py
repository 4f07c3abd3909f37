"""Login and size are checked before a body is stored."""

import http.client
import json
from contextlib import closing

import pytest

from tests.harness.system import PATIENCE


def announce_upload(product, path, size, token):
    """Send the headers alone: an answer shows that the server did not wait for the body."""
    headers = {"Content-Length": str(size), "Authorization": f"Bearer {token}"}
    with closing(http.client.HTTPConnection("127.0.0.1", product.port, PATIENCE)) as connection:
        connection.request("POST", path, headers=headers)
        answer = connection.getresponse()
        return answer.status, json.load(answer)["detail"]


def test_an_upload_from_nobody_is_refused_unread(shared_product):
    assert announce_upload(shared_product, "/api/videos", 200 * 10**6, "ft_wrong")[0] == 401


def test_an_upload_from_a_viewer_is_refused_unread(shared_product):
    token = shared_product.session("viewer").post("/api/tokens", json={"label": "Upload"}).json()
    status, detail = announce_upload(shared_product, "/api/videos", 200 * 10**6, token["secret"])
    shared_product.api.delete(f"/api/tokens/{token['id']}")
    assert (status, detail) == (403, "This needs the operator role.")


@pytest.mark.parametrize(
    ("path", "size"), [("/api/tokens", 2 * 10**6), ("/api/people", 10**9), ("/api/videos", 10**13)]
)
def test_an_upload_past_its_routes_limit_is_refused_unread(shared_product, path, size):
    status, detail = announce_upload(shared_product, path, size, shared_product.token)
    assert status == 413
    assert "the limit is" in detail


def test_an_upload_to_nowhere_is_refused_unread(shared_product):
    assert announce_upload(shared_product, "/api/none", 10**9, shared_product.token)[0] == 404


def test_a_chunked_body_is_cut_off_at_the_limit(shared_product):
    answer = shared_product.api.post("/api/tokens", content=iter([b" " * 2**16] * 32))
    assert answer.status_code == 413


def test_a_chunked_body_within_the_limit_arrives(shared_product):
    answer = shared_product.api.post("/api/tokens", content=iter([b'{"label":', b'"Chunks"}']))
    assert answer.json()["secret"]

"""A socket needs the server's own origin, and lasts no longer than the access that opened it."""

import pytest
from websockets import ConnectionClosed, InvalidStatus

from facetrack_web.accounts.socket_gate import ACCESS_ENDED
from tests.harness.system import PATIENCE


@pytest.fixture
def path(product):
    return f"/ws/cameras/{product.add_camera()}/"


def cookie_of(session):
    return {"Cookie": f"sessionid={session.cookies['sessionid']}"}


def assert_gets_closed(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(PATIENCE)
    assert closed.value.rcvd.code == ACCESS_ENDED


def test_a_login_counts_only_from_the_whole_origin(product, path):
    cookie = cookie_of(product.session("operator"))
    with product.socket(path, additional_headers=cookie, origin=product.url) as socket:
        assert socket.ping().wait(PATIENCE)
    for origin in (
        None,
        "null",
        f"http://127.0.0.1:{product.port + 1}",
        f"https://127.0.0.1:{product.port}",
        f"http://elsewhere.example:{product.port}",
    ):
        with pytest.raises(InvalidStatus):
            product.socket(path, additional_headers=cookie, origin=origin)


def test_logging_out_closes_that_browsers_socket_alone(product, path):
    staying, leaving = product.session("operator"), product.log_in("operator")
    other_path = f"/ws/cameras/{product.add_camera('Other')}/"
    with (
        product.socket(path, additional_headers=cookie_of(leaving), origin=product.url) as socket,
        product.socket(
            other_path, additional_headers=cookie_of(staying), origin=product.url
        ) as other,
    ):
        leaving.post("/logout/")
        assert_gets_closed(socket)
        assert other.ping().wait(PATIENCE)


def test_revoking_a_token_closes_its_socket(product, path):
    token = product.api.post("/api/tokens", json={"label": "Camera"}).json()
    with product.socket(path, token["secret"]) as socket:
        product.api.delete(f"/api/tokens/{token['id']}")
        assert_gets_closed(socket)


@pytest.mark.parametrize(
    "change", [{"is_active": False}, {"role": "viewer"}, {"password": "quite another one"}]
)
def test_taking_access_from_a_user_closes_their_socket(product, path, change):
    name = f"changed-{next(iter(change))}"
    user_id = product.add_user(name, "operator")
    cookie = cookie_of(product.log_in(name))
    with product.socket(path, additional_headers=cookie, origin=product.url) as socket:
        product.api.patch(f"/api/users/{user_id}", json=change).raise_for_status()
        assert_gets_closed(socket)

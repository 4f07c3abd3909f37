"""A socket needs the server's own origin, and lasts no longer than the access that opened it."""

import asyncio

import pytest
from django.urls import path as route
from websockets import ConnectionClosed, InvalidStatus

from facetrack_web.accounts.models import Role, Token, User
from facetrack_web.accounts.socket_gate import ACCESS_ENDED, SocketGate
from facetrack_web.accounts.tokens import create_token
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


@pytest.mark.django_db(transaction=True)
def test_a_client_that_reads_nothing_is_cut_off_and_delays_no_other_revocation():
    """With a full buffer, the server's `send` blocks, also for the closing message."""
    user = User.objects.create(username="root", role=Role.ADMINISTRATOR)
    heard, events = [], asyncio.Queue()

    async def consumer(scope, receive, send):
        events.put_nowait("open")
        heard.append((await receive())["type"])

    async def send_blocked(message):
        events.put_nowait(message["code"])
        await asyncio.Future()

    async def revoke_two_in_turn():
        gate = SocketGate([route("ws/", consumer)])
        inbox, sockets = asyncio.Queue(), []
        for _ in range(2):
            bearer = f"Bearer {create_token(user, 'Stalled')[1]}".encode()
            headers = [(b"host", b"localhost"), (b"authorization", bearer)]
            scope = {"path": "/ws/", "scheme": "ws", "headers": headers}
            sockets.append(asyncio.create_task(gate(scope, inbox.get, send_blocked)))
            assert await events.get() == "open"
            Token.objects.all().delete()
            assert await events.get() == ACCESS_ENDED
        for kind in ("receive", "receive", "disconnect", "disconnect"):
            inbox.put_nowait({"type": f"websocket.{kind}"})
        await asyncio.gather(*sockets)

    asyncio.run(asyncio.wait_for(revoke_two_in_turn(), PATIENCE))
    assert heard == ["websocket.disconnect"] * 2

"""Every route, socket and stored file, as each role, as a paired camera and as nobody.

The table is the `ROUTES` of the `routes_*.py` files here. A row gives the least role that gets in,
with `+paired` if the device paired with that camera does too.
"""

import re
import runpy
from pathlib import Path

import pytest
from django.urls import URLResolver, get_resolver
from websockets import InvalidStatus

from facetrack_web.accounts.tokens import PAIRING_COOKIE
from facetrack_web.live.routing import websocket_urlpatterns

TABLE = {
    route: rule
    for file in sorted(Path(__file__).parent.glob("routes_*.py"))
    for route, rule in runpy.run_path(str(file))["ROUTES"].items()
}
ROLES = ["public", "viewer", "operator", "administrator"]
NO_SUCH_ID = 987654


def routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


def test_the_table_lists_every_route_and_no_other():
    expected = {f"WS {route}" for route, _ in routes(websocket_urlpatterns)}
    pages = set()
    for route, view in routes(get_resolver().url_patterns):
        if methods := getattr(view, "access_handlers", None):
            expected |= {f"{method} {route}" for method in methods}
        else:
            pages.add(route)
    page_rows = {row for row in TABLE if row.split()[1] in pages}
    assert {row.split()[1] for row in page_rows} == pages
    assert set(TABLE) - page_rows == expected


def admitted_rows(product, client, camera_id):
    """The rows that let this client in. Its requests name things that do not exist."""
    admitted = set()
    for row in sorted(TABLE, key=lambda row: "/logout/" in row):
        method, route = row.split()
        # Only a socket needs its camera; an admitted DELETE would remove it.
        camera = camera_id if method in ("WS", "GET") or client.is_paired else NO_SUCH_ID
        path = re.sub(r"<\w+>", str(NO_SUCH_ID), route.replace("<camera_id>", str(camera)))
        if opens(product, client, path) if method == "WS" else answers(client, method, path):
            admitted.add(row)
    return admitted


def answers(client, method, path):
    answer = client.request(method, path, headers={"X-CSRFToken": client.cookies["csrftoken"]})
    assert answer.status_code < 500, (method, path)
    sent_to_login = answer.headers.get("Location", "").startswith("/login/?next=")
    return answer.status_code not in (401, 403) and not sent_to_login


def opens(product, client, path):
    request = client.build_request("GET", path)
    names = {"cookie", "origin", "authorization"}
    headers = {name: value for name, value in request.headers.items() if name in names}
    try:
        with product.socket(path, additional_headers=headers):
            return True
    except InvalidStatus as refusal:
        assert refusal.response.status_code == 403
        return False


def visitor(product, token=None, pairing=None):
    client = product.client(token, cookies=pairing and {PAIRING_COOKIE: pairing})
    client.headers["Origin"] = product.url
    client.get("/login/")
    client.is_paired = bool(pairing)
    return client


def rows_up_to(role):
    allowed = ROLES[: ROLES.index(role) + 1]
    return {row for row, rule in TABLE.items() if rule.removesuffix("+paired") in allowed}


@pytest.mark.parametrize("token", [None, "ft_wrong"])
def test_nobody_reaches_only_the_public_routes(product, token):
    client = visitor(product, token)
    assert admitted_rows(product, client, product.add_camera()) == rows_up_to("public")


@pytest.mark.parametrize("role", ROLES[1:])
def test_a_role_reaches_its_routes_by_token_and_by_login(product, role):
    token = product.session(role).post("/api/tokens", json={"label": "table"}).json()
    browser = product.log_in(role)
    browser.is_paired = False
    camera_id = product.add_camera()
    for client in (visitor(product, token["secret"]), browser):
        assert admitted_rows(product, client, camera_id) == rows_up_to(role)
    product.api.delete(f"/api/tokens/{token['id']}")


def test_a_paired_device_reaches_its_own_camera_and_nothing_else(product):
    own, other = product.add_camera("Own"), product.add_camera("Other")
    device = visitor(product, pairing=product.pair(own))
    paired = {row for row, rule in TABLE.items() if rule.endswith("+paired")}
    assert "WS /ws/cameras/<camera_id>/" in paired
    assert admitted_rows(product, device, own) == rows_up_to("public") | paired
    assert admitted_rows(product, device, other) == rows_up_to("public")


def test_a_stored_file_has_no_address_but_its_route(product):
    person = product.enroll("Eileen Collins", "collins")
    picture = product.api.get(f"/api/people/{person}").json()["photos"][0]["url"]
    assert product.session("viewer").get(picture).headers["Content-Type"] == "image/jpeg"
    assert product.client().get(picture).status_code == 401
    for file in (product.data / "files").rglob("*.jpg"):
        name = file.relative_to(product.data / "files").as_posix()
        for prefix in ("/", "/files/", "/media/", "/static/"):
            assert product.api.get(prefix + name).status_code == 404

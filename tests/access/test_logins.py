from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from facetrack_web.accounts import attempts
from facetrack_web.accounts.expiry import remove_expired
from facetrack_web.accounts.models import LoginAttempt, Token, User
from facetrack_web.accounts.setup import setup_path
from facetrack_web.accounts.users import create_user
from tests.harness.product import PASSWORD

pytestmark = pytest.mark.django_db


@pytest.fixture
def ada():
    return create_user("ada", "administrator", PASSWORD)


def log_in(password=PASSWORD, username="ada", address="127.0.0.1", path="/login/"):
    return Client().post(path, {"username": username, "password": password}, REMOTE_ADDR=address)


def last_line_of(capsys, *command):
    call_command(*command)
    return capsys.readouterr().out.splitlines()[-1]


def test_guessing_is_stopped_for_a_while_and_only_for_the_guesser(ada):
    for _ in range(attempts.PER_NAME_AND_ADDRESS):
        assert log_in("a guess").status_code == 200
    assert log_in().status_code == 429
    assert log_in(address="127.0.0.2").status_code == 302
    LoginAttempt.objects.update(time=timezone.now() - attempts.WINDOW)
    assert log_in().status_code == 302


def test_guessing_over_many_names_is_stopped(ada):
    for number in range(attempts.PER_ADDRESS):
        log_in(username=f"user{number}")
    assert log_in().status_code == 429


def test_guessing_from_many_addresses_is_stopped(ada):
    for number in range(attempts.PER_NAME):
        log_in("a guess", address=f"127.0.1.{number}")
    assert log_in().status_code == 429


def test_guessing_the_current_password_is_stopped_too(ada, client):
    client.force_login(ada)
    change = {"current": "a guess", "new": "a newer password"}
    statuses = [
        client.post("/api/me/password", change, "application/json").status_code
        for _ in range(attempts.PER_NAME_AND_ADDRESS + 1)
    ]
    assert statuses[-2:] == [422, 429]


@pytest.mark.parametrize(
    ("target", "location"),
    [("/people/", "/people/"), ("https://elsewhere.example/", "/"), ("//elsewhere.example", "/")],
)
def test_a_login_leads_only_to_a_page_of_this_site(ada, target, location):
    assert log_in(path=f"/login/?next={target}").url == location


def test_a_session_needs_the_csrf_token_to_change_anything(ada):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ada)
    new = {"label": "Forged"}
    assert client.post("/api/tokens", new, "application/json").status_code == 403
    wrong_token = {"Authorization": "Bearer ft_wrong"}
    assert (
        client.post("/api/tokens", new, "application/json", headers=wrong_token).status_code == 401
    )
    assert not Token.objects.exists()


def test_a_token_is_stored_only_as_a_digest(client, capsys):
    secret = last_line_of(capsys, "token", "robot")
    assert secret[3:] not in str(Token.objects.values().get())
    me = client.get("/api/me", headers={"Authorization": f"Bearer {secret}"}).json()
    assert (me["username"], me["role"], me["has_password"]) == ("robot", "administrator", False)


def test_the_token_command_promotes_nobody():
    create_user("vic", "viewer", PASSWORD)
    with pytest.raises(CommandError, match="not an active administrator"):
        call_command("token", "vic")


def test_only_an_administrator_sees_and_revokes_the_tokens_of_others(client_as):
    made = client_as("operator").post("/api/tokens", {"label": "Mine"}, "application/json").json()
    viewer = client_as("viewer")
    assert viewer.get("/api/tokens").json()["items"] == []
    assert viewer.delete(f"/api/tokens/{made['id']}").status_code == 404
    assert client_as("administrator").delete(f"/api/tokens/{made['id']}").status_code == 204


def test_a_lost_password_is_reset_from_the_command_line(ada, client, capsys):
    client.force_login(ada)
    for _ in range(attempts.PER_NAME_AND_ADDRESS):
        log_in("a guess")
    password = last_line_of(capsys, "reset_password", "ada")
    assert log_in(password).status_code == 302
    assert log_in(PASSWORD).status_code == 200
    assert client.get("/api/me").status_code == 401


@pytest.mark.parametrize("change", [{"role": "operator"}, {"is_active": False}])
def test_the_last_administrator_stays_one(ada, client, change):
    create_user("robot", "administrator", password=None)
    client.force_login(ada)
    answer = client.patch(f"/api/users/{ada.pk}", change, "application/json")
    assert "last administrator" in answer.json()["detail"]
    assert User.objects.get(username="ada").can_administer


@pytest.mark.parametrize(
    ("username", "password", "cause"),
    [
        ("ada", PASSWORD, "taken"),
        ("a b", PASSWORD, "valid username"),
        ("bob", "short", "too short"),
    ],
)
def test_a_user_is_refused_with_the_cause(ada, client, username, password, cause):
    client.force_login(ada)
    new = {"username": username, "role": "viewer", "password": password}
    assert cause in client.post("/api/users", new, "application/json").json()["detail"]
    assert User.objects.count() == 1


def test_the_setup_link_outlasts_the_token_command_and_cannot_be_guessed(client):
    link = setup_path()
    call_command("token", "ada")
    form = {"username": "ada", "password": PASSWORD, "repeated": PASSWORD}
    assert client.post(f"/setup/{'0' * 32}/", form).status_code == 404
    assert client.post(link, form).status_code == 302
    assert client.post(link, {**form, "username": "eve"}).status_code == 404
    assert setup_path() is None


def test_expired_sessions_and_attempts_are_removed(ada):
    log_in()
    log_in("a guess")
    remove_expired()
    assert (Session.objects.count(), LoginAttempt.objects.count()) == (1, 1)
    long_ago = timezone.now() - timedelta(days=1)
    Session.objects.update(expire_date=long_ago)
    LoginAttempt.objects.update(time=long_ago)
    remove_expired()
    assert (Session.objects.count(), LoginAttempt.objects.count()) == (0, 0)


def test_pages_carry_a_strict_content_security_policy(client):
    policy = client.get("/login/").headers["Content-Security-Policy"]
    assert "script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy

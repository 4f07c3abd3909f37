"""The link that creates the first administrator. It works until one can log in."""

from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from enrollment.errors import Refusal
from facetrack_web.accounts.models import Role, User
from facetrack_web.accounts.users import (
    administrators_with_login,
    change_user,
    create_user,
    find_user,
)

LINK_SPENT = "This link has been used, or is not this installation's. Log in instead."


def needs_setup() -> bool:
    return not administrators_with_login().exists()


def setup_path() -> str | None:
    return reverse("setup", args=[_secret()]) if needs_setup() else None


def opens_setup(secret: str) -> bool:
    return constant_time_compare(secret, _secret()) and needs_setup()


def create_first_administrator(username: str, password: str) -> User:
    with transaction.atomic():
        if not needs_setup():
            raise Refusal(LINK_SPENT)
        # The `token` command may have taken the name already.
        if user := find_user(username):
            change_user(user, Role.ADMINISTRATOR, is_active=True, password=password)
            return user
        return create_user(username, Role.ADMINISTRATOR, password)


def _secret() -> str:
    # Derived from the secret key, so that every web process and every restart gives the same link.
    return salted_hmac("facetrack.setup", "", algorithm="sha256").hexdigest()[:32]

"""Creating and changing users."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from enrollment.errors import Refusal
from facetrack_web.accounts.attempts import forgive
from facetrack_web.accounts.models import Role, User


def create_user(username: str, role: Role, password: str | None) -> User:
    """Without a password, the user works through API tokens alone."""
    user = User(username=username.strip(), role=role)
    _set_password(user, password)
    with _refusing_invalid():
        user.full_clean(validate_unique=False)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Refusal("That username is taken.") from None
    return user


def change_user(
    user: User, role: Role | None = None, is_active: bool | None = None, password: str | None = None
) -> None:
    """A new password ends the user's sessions. Their sockets close if they lose access."""
    changes: dict[str, object] = {"role": role, "is_active": is_active}
    if password is not None:
        _set_password(user, password)
        changes["password"] = user.password
    with transaction.atomic():
        # The lock keeps two administrators from demoting each other at once.
        had_one = bool(administrators_with_login().select_for_update())
        filled_in = {name: value for name, value in changes.items() if value is not None}
        User.objects.filter(pk=user.pk).update(**filled_in)
        if had_one and not administrators_with_login().exists():
            raise Refusal("This is the last administrator who can log in. Add another one first.")
    user.refresh_from_db()
    if password is not None:
        forgive(user.username)


def administrator_named(name: str) -> User:
    user = find_user(name) or create_user(name, Role.ADMINISTRATOR, password=None)
    if not user.can_administer:
        raise Refusal(f"{name} is not an active administrator. Choose another name.")
    return user


def find_user(name: str) -> User | None:
    return User.objects.filter(username=User.normalize_username(name.strip())).first()


def administrators_with_login() -> QuerySet[User]:
    administrators = User.objects.filter(role=Role.ADMINISTRATOR, is_active=True)
    return administrators.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def _set_password(user: User, password: str | None) -> None:
    if password is not None:
        with _refusing_invalid():
            validate_password(password, user)
    user.set_password(password)


@contextmanager
def _refusing_invalid() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None

"""Who a request comes from."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth import get_user
from django.http import HttpRequest

from facetrack_web.accounts.models import User
from facetrack_web.accounts.tokens import PAIRING_COOKIE, find_token


@dataclass(frozen=True)
class Caller:
    """A user or, with `camera`, a device that this user paired with that camera."""

    user: User
    camera: int | None = None


def bearer_secret(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def callers(request: HttpRequest) -> Iterator[Caller]:
    """Everyone the request proves to be: a browser can be both logged in and paired.

    A request with a bearer token is spared the CSRF check, so its cookies count for nothing.
    """
    secret = bearer_secret(request)
    if secret is None:
        if isinstance(user := get_user(request), User):
            yield Caller(user)
        secret = request.COOKIES.get(PAIRING_COOKIE)
    if secret and (token := find_token(secret)):
        yield Caller(token.user, token.camera)

"""API tokens and camera pairings. Only a digest of each secret is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.utils import timezone

from facetrack_web.accounts.models import Token, User

PAIRING_COOKIE = "facetrack_camera"
_PAIRING_COOKIE_AGE = timedelta(days=400)  # The longest that Chromium keeps a cookie.
_LAST_USED_PRECISION = timedelta(minutes=5)


def create_token(user: User, label: str, camera: int | None = None) -> tuple[Token, str]:
    """A new token and its secret. Deleting the token revokes it and closes its sockets.

    With `camera`, it reaches only that camera's routes that are marked `paired`, and only
    while `user` is an operator.
    """
    secret = f"ft_{secrets.token_urlsafe(32)}"
    return Token.objects.create(
        user=user, label=label, digest=digest(secret), camera=camera
    ), secret


def find_token(secret: str) -> Token | None:
    tokens = Token.objects.select_related("user").filter(user__is_active=True)
    token = tokens.filter(digest=digest(secret)).first()
    now = timezone.now()
    if token and (token.last_used is None or now - token.last_used > _LAST_USED_PRECISION):
        Token.objects.filter(pk=token.pk).update(last_used=now)
    return token


def api_tokens_visible_to(user: User) -> QuerySet[Token]:
    tokens = Token.objects.filter(camera=None)
    return tokens if user.can_administer else tokens.filter(user=user)


def remember_pairing(response: HttpResponseBase, secret: str) -> None:
    """Make the browser that gets this response a paired camera."""
    response.set_cookie(
        PAIRING_COOKIE,
        secret,
        max_age=_PAIRING_COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def digest(secret: str) -> str:
    # A slow hash would add nothing: the secrets are 256 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

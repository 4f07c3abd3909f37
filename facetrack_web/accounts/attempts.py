"""Limits password guessing. The count is in the database, so all web processes share it."""

from datetime import timedelta

from django.contrib.auth import authenticate
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from enrollment.errors import Refusal
from facetrack_web.accounts.models import LoginAttempt, User

WINDOW = timedelta(minutes=5)
# The limit for a name alone is the widest, so that one stranger cannot lock its owner out.
PER_NAME_AND_ADDRESS, PER_ADDRESS, PER_NAME = 5, 20, 50


class TooManyAttempts(Refusal):
    status = 429

    def __init__(self) -> None:
        super().__init__("Too many wrong passwords. Wait five minutes, then try again.")


def check_password(request: HttpRequest, username: str, password: str) -> User | None:
    """The active user with that name and password, if any."""
    # Recorded before the slow check, so that simultaneous guesses count each other.
    attempt = LoginAttempt.objects.create(
        username_digest=_digest(username), address=request.META.get("REMOTE_ADDR", "")[:64]
    )
    name, address = Q(username_digest=attempt.username_digest), Q(address=attempt.address)
    recent = LoginAttempt.objects.filter(time__gt=timezone.now() - WINDOW)
    limits = [(name & address, PER_NAME_AND_ADDRESS), (address, PER_ADDRESS), (name, PER_NAME)]
    if any(recent.filter(source).count() > limit for source, limit in limits):
        attempt.delete()
        raise TooManyAttempts
    user = authenticate(request, username=username, password=password)
    if user:
        LoginAttempt.objects.filter(name & address).delete()
    return user


def forgive(username: str) -> None:
    LoginAttempt.objects.filter(username_digest=_digest(username)).delete()


def _digest(username: str) -> str:
    # People type their password into the wrong field.
    return salted_hmac("facetrack.login", username, algorithm="sha256").hexdigest()

from typing import Any

from django.contrib.sessions.models import Session
from django.utils import timezone

from facetrack_web.accounts.attempts import WINDOW
from facetrack_web.accounts.models import LoginAttempt


def remove_expired(**kwargs: Any) -> None:
    now = timezone.now()
    for expired in (
        Session.objects.filter(expire_date__lt=now),
        LoginAttempt.objects.filter(time__lt=now - WINDOW),
    ):
        if expired.exists():  # Even an empty DELETE would take SQLite's write lock.
            expired.delete()

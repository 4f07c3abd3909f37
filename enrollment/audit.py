"""Who did what to whose data."""

import getpass
from dataclasses import dataclass

from django.contrib.auth.base_user import AbstractBaseUser

from enrollment.models import AuditEntry

Action = AuditEntry.Action


@dataclass(frozen=True)
class Actor:
    """The audit log keeps `user_id`, and a consent record `label`."""

    user_id: int | None
    label: str

    @classmethod
    def of(cls, user: AbstractBaseUser) -> "Actor":
        return cls(user.pk, user.get_username())

    @classmethod
    def on_command_line(cls) -> "Actor":
        try:
            account = getpass.getuser()
        except (KeyError, OSError):  # A container can run under an id that has no account.
            account = "an unnamed account"
        return cls(None, f"{account} (command line)")


def record(action: Action, actor: Actor, person_id: int | None = None) -> None:
    AuditEntry.objects.create(action=action, user_id=actor.user_id, person_id=person_id)

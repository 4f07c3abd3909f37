"""Creating and changing users."""

from django.contrib.auth.hashers import make_password

from enrollment.errors import Refusal
from facetrack_web.accounts.models import Role, User


def administrator_named(name: str) -> User:
    """That administrator; a new one has no password, and so works through tokens alone."""
    user, _ = User.objects.get_or_create(
        username=User.normalize_username(name),
        defaults={"role": Role.ADMINISTRATOR, "password": make_password(None)},
    )
    if not user.can_administer:
        raise Refusal(f"{name} is not an active administrator. Choose another name.")
    return user

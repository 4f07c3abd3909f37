from datetime import datetime
from typing import Annotated

from django.contrib.auth import update_session_auth_hash
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate
from pydantic import StringConstraints

from enrollment.errors import Refusal
from facetrack_web.accounts import users
from facetrack_web.accounts.access import Request, Role, allow
from facetrack_web.accounts.attempts import check_password
from facetrack_web.accounts.callers import bearer_secret
from facetrack_web.accounts.models import Token, User
from facetrack_web.accounts.tokens import api_tokens_visible_to, create_token

router = Router(tags=["accounts"])


class UserOut(Schema):
    id: int
    username: str
    role: Role
    is_active: bool
    has_password: bool = Field(validation_alias="has_usable_password")
    last_login: datetime | None


class NewUser(Schema):
    username: str
    role: Role
    password: str


class UserChange(Schema):
    role: Role | None = None
    is_active: bool | None = None
    password: str | None = None


class PasswordChange(Schema):
    current: str
    new: str


class NewToken(Schema):
    label: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class TokenOut(Schema):
    id: int
    label: str
    username: str = Field(validation_alias="user.username")
    created: datetime
    last_used: datetime | None


class TokenSecret(Schema):
    id: int
    secret: str = Field(description="Shown only here. Send it as `Authorization: Bearer SECRET`.")


@router.get("/me", response=UserOut)
@allow(Role.VIEWER)
def get_own_account(request: Request) -> User:
    return request.user


@router.post("/me/password", response={204: None})
@allow(Role.VIEWER)
def change_own_password(request: Request, change: PasswordChange) -> None:
    """Logs out your other browsers. Your API tokens stay valid."""
    if not check_password(request, request.user.username, change.current):
        raise Refusal("The current password is wrong.")
    users.change_user(request.user, password=change.new)
    if bearer_secret(request) is None:
        update_session_auth_hash(request, request.user)


@router.get("/tokens", response=list[TokenOut])
@allow(Role.VIEWER)
@paginate
def list_tokens(request: Request) -> QuerySet[Token]:
    """Your API tokens; for an administrator, everyone's."""
    return api_tokens_visible_to(request.user).select_related("user").order_by("-id")


@router.post("/tokens", response=TokenSecret)
@allow(Role.VIEWER)
def add_token(request: Request, new: NewToken) -> TokenSecret:
    """The token may do whatever your role may."""
    token, secret = create_token(request.user, new.label)
    return TokenSecret(id=token.pk, secret=secret)


@router.delete("/tokens/{int:token_id}", response={204: None})
@allow(Role.VIEWER)
def revoke_token(request: Request, token_id: int) -> None:
    get_object_or_404(api_tokens_visible_to(request.user), pk=token_id).delete()


@router.get("/users", response=list[UserOut])
@allow(Role.ADMINISTRATOR)
@paginate
def list_users(request: Request) -> QuerySet[User]:
    return User.objects.order_by("username")


@router.post("/users", response=UserOut)
@allow(Role.ADMINISTRATOR)
def add_user(request: Request, new: NewUser) -> User:
    return users.create_user(new.username, new.role, new.password)


@router.patch("/users/{int:user_id}", response=UserOut)
@allow(Role.ADMINISTRATOR)
def change_user(request: Request, user_id: int, change: UserChange) -> User:
    """Users are disabled, never deleted, because the audit log refers to them."""
    user = get_object_or_404(User, pk=user_id)
    users.change_user(user, change.role, change.is_active, change.password)
    return user

"""Who may use a page, an API route or a socket. Each states its rule with one decorator:

    @allow(Role.VIEWER)
    def history(request: Request) -> HttpResponse: ...

    @router.post("/videos")
    @allow(Role.OPERATOR, max_body=VIDEO_BYTES)
    def upload(request: Request, file: File[UploadedFile]) -> Video: ...

    @allow(Role.OPERATOR, paired=True)
    class CameraConsumer(AsyncWebsocketConsumer): ...

A route with no rule is for administrators. `AccessMiddleware`, `BodyGate` and `SocketGate` enforce
the rules; a consumer finds its `Caller` in `scope["caller"]`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from django.http import HttpRequest

from facetrack_web.accounts.callers import Caller, callers
from facetrack_web.accounts.models import Role, User

__all__ = ["Caller", "Denied", "Request", "Role", "Rule", "allow", "public", "rule_of"]

View = TypeVar("View")
SMALL_BODY_BYTES = 1024 * 1024


class Request(HttpRequest):
    """The type of an admitted request. For a paired camera, `user` is anonymous."""

    user: User
    caller: Caller


class Denied(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Rule:
    role: Role | None
    paired: bool = False
    max_body: int = SMALL_BODY_BYTES

    def admit(self, request: HttpRequest, arguments: Mapping[str, Any]) -> Caller | None:
        """The caller that this rule lets in, None on a public route; or raise `Denied`."""
        if self.role is None:
            return None
        paired_camera = arguments.get("camera_id") if self.paired else None
        denial = Denied(401, "Log in, or send a valid API token.")
        for caller in callers(request):
            if caller.camera is None:
                if caller.user.has_role(self.role):
                    return caller
                denial = Denied(403, f"This needs the {self.role} role.")
            elif caller.camera == paired_camera and caller.user.can_operate:
                return caller
        raise denial


def allow(
    role: Role, *, paired: bool = False, max_body: int = SMALL_BODY_BYTES
) -> Callable[[View], View]:
    """Admit `role` and those above it.

    `paired` also admits a device paired with the camera in the route's `<int:camera_id>`.
    A request of more than `max_body` bytes is refused before any of it is stored.
    """
    return lambda view: _mark(view, Rule(role, paired, max_body))


def public(view: View) -> View:
    return _mark(view, Rule(role=None))


def allow_methods(view: Any, handlers: Mapping[str, Any]) -> None:
    """Give a view that only dispatches on the method the rules of its handlers."""
    view.access_handlers = handlers


def rule_of(view: Any, method: str = "GET") -> Rule:
    if handlers := getattr(view, "access_handlers", None):
        # Any user may learn that a method is not supported.
        return rule_of(handlers[method]) if method in handlers else Rule(Role.VIEWER)
    for marked in (view, getattr(view, "view_class", None), getattr(view, "consumer_class", None)):
        if isinstance(rule := getattr(marked, "access_rule", None), Rule):
            return rule
    return Rule(Role.ADMINISTRATOR)


def _mark(view: View, rule: Rule) -> View:
    view.access_rule = rule  # type: ignore[attr-defined]
    return view

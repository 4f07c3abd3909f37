"""The REST API: every app's router, under one authentication and one form of error."""

import inspect
import json
from typing import Any

from django.conf import settings
from django.db import DataError
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.parser import Parser
from ninja.security import APIKeyCookie, HttpBearer

from enrollment.errors import Refusal
from facetrack_web.accounts.access import Role, allow, allow_methods, rule_of
from facetrack_web.accounts.callers import Caller
from facetrack_web.errors import error_response

DESCRIPTION = """Send `Authorization: Bearer TOKEN`; tokens are made on the Account page.
On this page, requests use your login. Errors have the form `{"detail": ...}`."""


class Token(HttpBearer):
    """`AccessMiddleware` has admitted the caller already; this only describes how."""

    def authenticate(self, request: Any, token: str) -> Caller:
        caller: Caller = request.caller
        return caller


class Session(APIKeyCookie):
    """The same for a browser, whose CSRF token the base class checks."""

    param_name = settings.SESSION_COOKIE_NAME

    def authenticate(self, request: Any, key: str | None) -> Caller:
        caller: Caller = request.caller
        return caller


class StrictJson(Parser):
    """Refuses what Python's parser accepts but a database does not: NaN, NUL, half a character.

    SQLite would store a NUL, and its backup could then never be restored into PostgreSQL.
    """

    def parse_body(self, request: HttpRequest) -> Any:
        body = super().parse_body(request)
        text = json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
        if rb"\u0000" in text.replace(rb"\\", b""):
            raise ValueError("NUL")
        return body


class Api(NinjaAPI):
    def get_root_path(self, path_params: dict[str, Any]) -> str:
        return "/api/"  # Ninja would look up its placeholder page there, which is not served.


api = Api(
    title="facetrack",
    version="1",
    urls_namespace="api",
    description=DESCRIPTION,
    parser=StrictJson(),
    auth=[Token(), Session()],
    docs_url=None,
    docs_decorator=allow(Role.VIEWER),
)
for app in ("accounts", "people", "live", "videos", "poses"):
    api.add_router("", f"facetrack_web.{app}.api.router")


@api.exception_handler(Refusal)
def refuse(request: HttpRequest, refusal: Any) -> HttpResponse:
    return error_response(request, refusal.status, str(refusal))


@api.exception_handler(DataError)
def refuse_unstorable(request: HttpRequest, error: Any) -> HttpResponse:
    return error_response(request, 422, "A value is out of range, or holds a NUL character.")


def api_urls() -> tuple[list[Any], str, str]:
    """The API's patterns, each marked with the access rules of its operations."""
    patterns: list[Any] = api.urls[0]
    patterns = [pattern for pattern in patterns if pattern.name != "api-root"]
    for view in filter(inspect.isfunction, (pattern.callback for pattern in patterns)):
        # Ninja serves all of a path's methods from one closure over a PathView.
        operations = inspect.getclosurevars(view).nonlocals["self"].operations
        allow_methods(view, {method: op.view_func for op in operations for method in op.methods})
        for operation in operations:
            role = rule_of(operation.view_func).role
            operation.description = f"{operation.description or ''}\n\nRole: {role}.".strip()
    return patterns, "ninja", api.urls_namespace

"""The REST API: every app's router, under one authentication and one form of error."""

import inspect
import json
from typing import Any

from django.conf import settings
from django.db import DataError
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver
from ninja import NinjaAPI
from ninja.parser import Parser
from ninja.security import APIKeyCookie, HttpBearer

from enrollment.errors import Refusal
from facetrack_web.accounts.access import Role, allow, allow_methods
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
    """Refuses what Python's parser accepts but no database stores: NaN, and half a character."""

    def parse_body(self, request: HttpRequest) -> Any:
        body = super().parse_body(request)
        json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
        return body


api = NinjaAPI(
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


def api_urls() -> tuple[list[URLResolver | URLPattern], str, str]:
    """The API's patterns, each marked with the access rules of its operations."""
    patterns, app_name, namespace = api.urls
    for pattern in patterns:
        if inspect.isfunction(view := pattern.callback):
            # Ninja serves all of a path's methods from one closure over a PathView.
            operations = inspect.getclosurevars(view).nonlocals["self"].operations
            allow_methods(
                view, {method: op.view_func for op in operations for method in op.methods}
            )
    return [pattern for pattern in patterns if pattern.name != "api-root"], app_name, namespace  # type: ignore[union-attr]

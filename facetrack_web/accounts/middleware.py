from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from facetrack_web.accounts.access import Denied, rule_of
from facetrack_web.errors import error_response, is_api


class AccessMiddleware(MiddlewareMixin):
    """Enforces each view's access rule, and sets `request.caller` and `request.user`."""

    def process_view(
        self, request: Any, view: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        try:
            request.caller = caller = rule_of(view, request.method).admit(request, kwargs)
        except Denied as denial:
            return denied_response(request, denial)
        if caller:
            request.user = caller.user if caller.camera is None else AnonymousUser()
        return None


def denied_response(request: HttpRequest, denial: Denied) -> HttpResponse:
    if denial.status != 401:
        return error_response(request, denial.status, str(denial))
    if not is_api(request):
        return redirect_to_login(request.get_full_path())
    response = error_response(request, denial.status, str(denial))
    response["WWW-Authenticate"] = "Bearer"
    return response

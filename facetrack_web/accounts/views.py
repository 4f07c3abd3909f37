from collections.abc import Callable

from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from enrollment.errors import Refusal
from facetrack_web.accounts.access import Role, allow, public
from facetrack_web.accounts.attempts import check_password
from facetrack_web.accounts.forms import PASSWORD_HELP, LoginForm, SetupForm
from facetrack_web.accounts.models import User
from facetrack_web.accounts.setup import (
    LINK_SPENT,
    create_first_administrator,
    needs_setup,
    opens_setup,
)
from facetrack_web.errors import error_response


@public
def login(request: HttpRequest) -> HttpResponse:
    def user_with(username: str, password: str) -> User:
        if user := check_password(request, username, password):
            return user
        raise Refusal("The username or password is wrong.")

    return _entrance(request, "accounts/login.html", LoginForm, user_with)


@public
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if not opens_setup(secret):
        return error_response(request, 404, LINK_SPENT)
    return _entrance(request, "accounts/setup.html", SetupForm, create_first_administrator)


@public
@require_POST
def logout(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("login")


@allow(Role.VIEWER)
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html", {"password_help": PASSWORD_HELP})


@allow(Role.VIEWER)
def tokens(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/tokens.html")


@allow(Role.ADMINISTRATOR)
def users(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/users.html", {"password_help": PASSWORD_HELP})


def _entrance(
    request: HttpRequest,
    template: str,
    form_class: type[LoginForm],
    user_with: Callable[[str, str], User],
) -> HttpResponse:
    """A form that logs in the user whom its name and password yield."""
    form = form_class(request.POST or None)
    status = 200
    if form.is_valid():
        try:
            user = user_with(form.cleaned_data["username"], form.cleaned_data["password"])
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            status = 429 if refusal.status == 429 else 200
        else:
            auth.login(request, user)
            target = request.GET.get("next", "")
            is_local = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
            return redirect(target if is_local else "/")
    return render(request, template, {"form": form, "needs_setup": needs_setup}, status=status)

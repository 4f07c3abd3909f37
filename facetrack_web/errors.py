"""Error answers: JSON under /api/, and a page elsewhere."""

import sys
from http import HTTPStatus

from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from enrollment.errors import DiskFull, is_full_disk

NOT_FOUND = "There is nothing at this address."
DATABASE_DOWN = "The database cannot be reached. Try again shortly."


def is_api(request: HttpRequest) -> bool:
    """Whether a program, not a person, reads the answer."""
    return request.path.startswith(("/api/", "/metrics")) and request.path != "/api/docs"


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": message}, status=status)
    context = {"heading": HTTPStatus(status).phrase, "message": message}
    return render(request, "operations/error.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = "To use this address, start facetrack with FACETRACK_URL set to it."
        return error_response(request, 400, f"This is not the server's public address. {advice}")
    return error_response(request, 400, "The request could not be read.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(request, 403, "The form has expired. Reload its page and try again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, NOT_FOUND)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if error and is_full_disk(error):
        return error_response(request, DiskFull.status, str(DiskFull()))
    if isinstance(error, OperationalError | InterfaceError):
        return error_response(request, 503, DATABASE_DOWN)
    return error_response(request, 500, "Something went wrong. The server's log has the details.")

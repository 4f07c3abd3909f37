from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from facetrack_web.accounts.access import Role, allow, public
from facetrack_web.operations.health import readiness


@public
@require_safe
def alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


@public
@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    checks = readiness()
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


@allow(Role.VIEWER)
@require_safe
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "operations/api_docs.html")

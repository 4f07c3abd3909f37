from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST

from facetrack_web.accounts.access import Role, allow, public
from facetrack_web.operations.health import readiness
from facetrack_web.operations.metrics import exposition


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
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_LATEST)


@allow(Role.VIEWER)
@require_safe
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "operations/api_docs.html")

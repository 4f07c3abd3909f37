from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from enrollment.engine import current_engine_name
from enrollment.models import Person
from facetrack_web.accounts.access import Request, Role, allow, public
from facetrack_web.accounts.tokens import find_token, remember_pairing
from facetrack_web.errors import error_response
from facetrack_web.live.models import Camera


@allow(Role.VIEWER)
@require_safe
def dashboard(request: Request) -> HttpResponse:
    context = {
        "has_people": Person.objects.exists(),
        "engine": current_engine_name(),
        "chosen_engine": settings.FACETRACK_ENGINE,
        "has_own_trackers": bool(settings.REDIS_URL),
    }
    return render(request, "live/dashboard.html", context)


@allow(Role.VIEWER)
@require_safe
def camera_list(request: Request) -> HttpResponse:
    return render(request, "live/cameras.html")


@allow(Role.OPERATOR)
@require_safe
def camera(request: Request, camera_id: int) -> HttpResponse:
    return render(request, "live/camera.html", {"camera": get_object_or_404(Camera, pk=camera_id)})


@allow(Role.OPERATOR, paired=True)
@require_safe
def device(request: Request, camera_id: int) -> HttpResponse:
    return render(request, "live/device.html", {"camera": get_object_or_404(Camera, pk=camera_id)})


@public
@require_safe
def pair(request: HttpRequest, secret: str) -> HttpResponse:
    """Moves the secret from the address into a cookie."""
    token = find_token(secret)
    if token is None or token.camera is None:
        return error_response(request, 404, "This pairing link is not valid. Ask for a new one.")
    response = redirect("device", camera_id=token.camera)
    remember_pairing(response, secret)
    return response


@allow(Role.VIEWER)
@require_safe
def history(request: Request) -> HttpResponse:
    context = {"days": settings.SIGHTING_DAYS, "hours": settings.UNKNOWN_SIGHTING_HOURS}
    return render(request, "live/history.html", context)

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from enrollment.eigenspaces.models import Space
from enrollment.eigenspaces.sequences import MAX_UPLOAD_BYTES, MAX_UPLOAD_SECONDS
from facetrack_web.accounts.access import Request, Role, allow
from tracking.pose.selection import SMALLEST_TURN


@allow(Role.VIEWER)
def explorer_page(request: Request, space_id: int | None = None) -> HttpResponse:
    space = "generic" if space_id is None else get_object_or_404(Space, pk=space_id).pk
    return render(request, "poses/explorer.html", {"space": space, "tab": "explore"})


@allow(Role.VIEWER)
def library_page(request: Request) -> HttpResponse:
    limits = {"max_bytes": MAX_UPLOAD_BYTES, "max_minutes": MAX_UPLOAD_SECONDS // 60}
    return render(request, "poses/library.html", {"tab": "library", **limits})


@allow(Role.OPERATOR)
def recording_page(request: Request) -> HttpResponse:
    return render(request, "poses/record.html", {"smallest_turn": SMALLEST_TURN})

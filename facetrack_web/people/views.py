from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from enrollment.models import Person
from facetrack_web.accounts.access import Request, Role, allow


@allow(Role.VIEWER)
def people(request: Request) -> HttpResponse:
    return render(request, "people/list.html")


@allow(Role.VIEWER)
def person(request: Request, person_id: int) -> HttpResponse:
    context = {"person": get_object_or_404(Person, pk=person_id)}
    return render(request, "people/person.html", context)


@allow(Role.OPERATOR)
def enroll(request: Request, person_id: int | None = None) -> HttpResponse:
    """Enrolls new people or, given one, adds photos of that person."""
    existing = None if person_id is None else get_object_or_404(Person, pk=person_id)
    context = {"person": existing, "webcam": "webcam" in request.GET}
    return render(request, "people/enroll.html", context)


@allow(Role.ADMINISTRATOR)
def audit(request: Request) -> HttpResponse:
    return render(request, "people/audit.html")

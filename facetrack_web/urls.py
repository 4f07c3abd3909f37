from django.urls import include, path

from facetrack_web import errors
from facetrack_web.api import api_urls

urlpatterns = [
    path("api/", api_urls()),
    path("", include("facetrack_web.accounts.urls")),
    path("", include("facetrack_web.operations.urls")),
    path("", include("facetrack_web.people.urls")),
    path("", include("facetrack_web.live.urls")),
    path("", include("facetrack_web.videos.urls")),
    path("", include("facetrack_web.poses.urls")),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error

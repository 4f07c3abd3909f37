from django.urls import path

from facetrack_web.poses import views

urlpatterns = [
    path("pose/", views.explorer_page),
    path("pose/<int:space_id>/", views.explorer_page),
    path("pose/library/", views.library_page),
    path("pose/record/", views.recording_page),
]

from django.urls import path

from facetrack_web.videos import views

urlpatterns = [
    path("videos/", views.videos_page),
    path("videos/<int:video_id>/", views.video_page),
]

from django.urls import path

from facetrack_web.operations import views

urlpatterns = [
    path("healthz", views.alive),
    path("readyz", views.ready),
    path("metrics", views.metrics),
    path("api/docs", views.api_docs),
]

from django.urls import path

from facetrack_web.live import views

urlpatterns = [
    path("", views.dashboard),
    path("cameras/", views.camera_list),
    path("cameras/<int:camera_id>/", views.camera),
    path("cameras/<int:camera_id>/device/", views.device, name="device"),
    path("pair/<str:secret>/", views.pair, name="pair"),
    path("history/", views.history),
]

from django.urls import path

from facetrack_web.live.consumers import CameraConsumer, EventsConsumer, ViewConsumer

websocket_urlpatterns = [
    path("ws/cameras/<int:camera_id>/", CameraConsumer.as_asgi()),
    path("ws/cameras/<int:camera_id>/view/", ViewConsumer.as_asgi()),
    path("ws/events/", EventsConsumer.as_asgi()),
]

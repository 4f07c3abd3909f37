from django.apps import AppConfig


class LiveConfig(AppConfig):
    name = "facetrack_web.live"

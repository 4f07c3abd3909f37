from importlib import import_module

from django.apps import AppConfig


class LiveConfig(AppConfig):
    name = "facetrack_web.live"

    def ready(self) -> None:
        import_module("facetrack_web.live.privacy")  # Connects its signal receivers.

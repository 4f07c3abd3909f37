from django.apps import AppConfig


class VideosConfig(AppConfig):
    name = "facetrack_web.videos"

    def ready(self) -> None:
        from facetrack_web.videos import receivers  # noqa: F401

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "facetrack_web.operations"

    def ready(self) -> None:
        # Every process sends its tasks through the configured Celery application.
        from facetrack_web import celery  # noqa: F401

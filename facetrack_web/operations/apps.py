from celery.signals import worker_ready
from django.apps import AppConfig

from enrollment.signals import housekeeping
from facetrack_web.operations.housekeeping import remove_abandoned_uploads, start_housekeeping


class OperationsConfig(AppConfig):
    name = "facetrack_web.operations"

    def ready(self) -> None:
        # Every process sends its tasks through the configured Celery application.
        from facetrack_web import celery  # noqa: F401

        worker_ready.connect(start_housekeeping)
        housekeeping.connect(remove_abandoned_uploads)

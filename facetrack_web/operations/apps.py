from django.apps import AppConfig

from enrollment.signals import housekeeping
from facetrack_web.operations.housekeeping import remove_abandoned_uploads


class OperationsConfig(AppConfig):
    name = "facetrack_web.operations"

    def ready(self) -> None:
        housekeeping.connect(remove_abandoned_uploads)

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from tracking.hub import HubError, download_models


class Command(BaseCommand):
    help = "Download the neural engine's two models from Hugging Face into FACETRACK_MODELS."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            download_models(settings.FACETRACK_MODELS)
        except HubError as error:
            raise CommandError(error) from None
        self.stdout.write(f"The neural engine's models are in {settings.FACETRACK_MODELS}.")

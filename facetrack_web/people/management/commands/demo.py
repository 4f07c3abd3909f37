from typing import Any

from django.core.management.base import BaseCommand, CommandError

from enrollment.errors import Refusal
from facetrack_web.people.demo import SAMPLES, add_samples


class Command(BaseCommand):
    help = "Add two sample people and an analyzed clip, to try the product without a webcam."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            video = add_samples()
        except Refusal as refusal:
            raise CommandError(refusal) from None
        if video.error:
            raise CommandError(f"The sample clip could not be analyzed: {video.error}")
        names = " and ".join(sample.name for sample in SAMPLES)
        self.stdout.write(f"{names} are enrolled, and “{video.name}” is on the Videos page.")

from django.db import models
from django.utils import timezone

from enrollment.models import Person
from enrollment.names import MAX_NAME_LENGTH


class Camera(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"camera {self.pk}"


class Sighting(models.Model):
    """One track of a live camera. Times are by the server's clock."""

    camera = models.ForeignKey(Camera, models.SET_NULL, null=True, db_index=False)
    track = models.PositiveIntegerField()
    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False)
    confidence = models.FloatField()
    corrected = models.BooleanField(default=False, help_text="An operator has set `person`.")
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()
    open_until = models.DateTimeField(
        null=True,
        help_text="A lease that the tracker renews while the track runs. If the tracker dies, the "
        "sighting closes by itself.",
    )
    thumbnail = models.FileField()

    class Meta:
        ordering = ["-first_seen", "-id"]
        # One for each combination of filters, so that a page never needs a sort.
        indexes = [
            models.Index(fields=["first_seen", "id"], name="sighting_by_time"),
            models.Index(fields=["person", "first_seen", "id"], name="sighting_by_person"),
            models.Index(fields=["camera", "first_seen", "id"], name="sighting_by_camera"),
            models.Index(fields=["person", "camera", "first_seen", "id"], name="sighting_by_both"),
            models.Index(
                fields=["open_until"],
                condition=models.Q(open_until__isnull=False),
                name="sighting_open",
            ),
        ]

    def __str__(self) -> str:
        return f"sighting {self.pk}"

    @property
    def present(self) -> bool:
        return self.open_until is not None and self.open_until > timezone.now()

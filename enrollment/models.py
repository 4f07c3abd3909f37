"""People and their photos are the stored truth; vectors are derived from the photos.

A name is stored in `Person` alone. Everything else refers to the row, so that renaming and erasing
reach it.
"""

from typing import Any

from django.db import models
from django.utils import timezone

from enrollment.jobs import Job, Run
from enrollment.names import MAX_NAME_LENGTH, search_key


class Person(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    search_key = models.TextField(editable=False)
    consent_by = models.CharField(max_length=200, help_text="Who confirmed the consent.")
    consent_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["search_key", "id"], name="person_in_order")]

    def __str__(self) -> str:
        return f"person {self.pk}"  # No name, because this can end up in a log.

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.search_key = search_key(self.name)
        super().save(*args, **kwargs)


class Photo(models.Model):
    """One face with its surroundings, cut from an upload and encoded afresh."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="photos")
    picture = models.FileField()
    thumbnail = models.FileField()
    box = models.JSONField(help_text="The face in `picture`: x, y, width, height.")
    digest = models.CharField(max_length=64, help_text="Of the uploaded file and the chosen face.")
    origin = models.CharField(
        max_length=64,
        db_index=True,
        help_text="Of that and the name it came under: finds a repeated import after a rename.",
    )
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"photo {self.pk}"

    @property
    def files(self) -> list[str]:
        return [str(self.picture), str(self.thumbnail)]


class Vector(models.Model):
    """A photo's face, as the engine and weights in `stamp` see it."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="vectors")
    stamp = models.CharField(max_length=200)
    floats = models.BinaryField(
        null=True, help_text="Little-endian float32. Null if this engine cannot use the photo."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stamp", "photo"], name="one_vector_each")]

    def __str__(self) -> str:
        return f"vector {self.pk}"


class GalleryVersion(models.Model):
    """One row, whose number rises with every change of a name or a vector."""

    number = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"gallery version {self.number}"


class GalleryBuild(Job):
    """One row, queued again whenever photos may lack a vector."""

    def __str__(self) -> str:
        return f"gallery build ({self.status})"

    def work(self, run: Run) -> None:
        from enrollment.engine import current_engine, current_stamp
        from enrollment.gallery import photos_to_embed, update_gallery

        # A worker that has nothing to embed is spared the networks' memory.
        if photos_to_embed(current_stamp()).exists():
            update_gallery(current_engine(), lambda done, total: run.report(done / total))


class AuditEntry(models.Model):
    """Plain ids, not foreign keys, so that an entry outlives the user and the person."""

    class Action(models.TextChoices):
        ENROLL = "enroll", "Enrolled"
        ADD_PHOTO = "add_photo", "Added a photo"
        REMOVE_PHOTO = "remove_photo", "Removed a photo"
        RENAME = "rename", "Renamed"
        EXPORT = "export", "Exported"
        EXPORT_SIGHTINGS = "export_sightings", "Exported sightings"
        ERASE = "erase", "Erased"

    time = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=20, choices=Action)
    user_id = models.PositiveBigIntegerField(null=True, help_text="Null for the command line.")
    person_id = models.PositiveBigIntegerField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"audit entry {self.pk}"


class DiscardedFile(models.Model):
    """A stored file that is to be deleted once it is due."""

    name = models.CharField(max_length=255)
    due = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class PendingScrub(models.Model):
    """Rows were erased, and the database's files may still hold traces of them."""

    due = models.DateTimeField()

    def __str__(self) -> str:
        return f"scrub {self.pk}"

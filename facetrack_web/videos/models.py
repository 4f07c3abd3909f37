"""An uploaded video, its tracks, and the jobs that work on it.

A video's rows are one stored file that holds track numbers and no names. A track refers to its
person, so renaming or erasing someone changes every result at once. No vector is kept.
The jobs import their work when they run, which keeps start-up quick.
"""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models import F, Min, Prefetch, Sum, Window, prefetch_related_objects
from django.utils import timezone

from enrollment.jobs import Job, Run
from enrollment.models import Person

if TYPE_CHECKING:
    from tracking.results import Verdict
    from tracking.rows import Rows

FOLDER = "videos"
MAX_NAME_LENGTH = 255


class Video(Job):
    queue = "videos"

    name = models.CharField(max_length=MAX_NAME_LENGTH, help_text="The uploaded file's name.")
    search_key = models.TextField(default="", editable=False)
    file = models.FileField()
    poster = models.BinaryField(default=b"", help_text="A small JPEG of one frame.")
    size = models.PositiveBigIntegerField(help_text="In bytes.")
    uploaded_at = models.DateTimeField(default=timezone.now)
    sizes = models.JSONField(help_text="[first frame, width, height], for each change of size.")
    duration = models.FloatField(null=True)
    rate = models.FloatField()

    rows_file = models.FileField(blank=True)
    frames = models.PositiveIntegerField(default=0)
    warning = models.TextField(blank=True)
    engine = models.CharField(max_length=20, blank=True)
    browser_type = models.CharField(
        max_length=20, blank=True, help_text="Its media type, if a browser may play it in step."
    )

    def __str__(self) -> str:
        return f"video {self.pk}"

    def work(self, run: Run) -> None:
        from facetrack_web.videos.analyzing import analyze_video

        analyze_video(self, run)

    def rows(self, start: float = 0, end: float = float("inf")) -> Generator["Rows", None, None]:
        """The rows from `start` to `end` seconds, both included, in chunks."""
        from tracking.rows import RowFile

        with default_storage.open(str(self.rows_file)) as file:
            yield from RowFile(file).between(start, end)

    def verdicts(self, only: set[int] | None = None) -> dict[int, "Verdict"]:
        """Today's names, for all the tracks or for some."""
        from tracking.results import Verdict

        tracks = self.tracks.all() if only is None else self.tracks.filter(number__in=only)
        fields = tracks.values_list("number", "person", "person__name", "confidence")
        return {number: Verdict(pk, name or "", sure) for number, pk, name, sure in fields}

    def people(self) -> list["Track"]:
        """Who is named in it, those with the most faces first, each with one of their tracks."""
        if "first_tracks" not in vars(self):
            prefetch_related_objects([self], with_people())
        return list(vars(self)["first_tracks"])

    def size_at(self, frame: int) -> tuple[int, int]:
        return next((w, h) for first, w, h in reversed(self.sizes) if first <= frame)

    @property
    def largest_size(self) -> tuple[int, int]:
        return max(((w, h) for _, w, h in self.sizes), key=lambda size: size[0] * size[1])


class Track(models.Model):
    video = models.ForeignKey(Video, models.CASCADE, related_name="tracks")
    number = models.PositiveIntegerField()
    person = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="video_tracks")
    confidence = models.FloatField()
    first_seen = models.FloatField()
    last_seen = models.FloatField()
    faces = models.PositiveIntegerField(help_text="How many rows it has.")
    thumbnail = models.BinaryField(null=True, help_text="A JPEG. Erased with the person.")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["video", "number"], name="one_track_each")]

    def __str__(self) -> str:
        return f"track {self.number} of video {self.video_id}"

    def rows(self) -> "Rows":
        import numpy as np

        chunks = self.video.rows(self.first_seen, self.last_seen)
        return np.concatenate([rows[rows["track"] == self.number] for rows in chunks])


def with_people() -> "Prefetch[Any]":
    """Fetches `Video.people` for a whole page of videos in one query."""
    each = ["video", "person"]
    named = Track.objects.filter(person__isnull=False).only(*each)
    firsts = named.annotate(
        name=F("person__name"), track=Window(Min("number"), each), shown=Window(Sum("faces"), each)
    ).filter(number=F("track"))
    return Prefetch("tracks", firsts.order_by("-shown", "track"), to_attr="first_tracks")


class Naming(Job):
    """Naming a video's tracks again, against today's gallery."""

    queue = "videos"

    video = models.OneToOneField(Video, models.CASCADE, related_name="naming")

    def __str__(self) -> str:
        return f"naming of video {self.video_id}"

    def work(self, run: Run) -> None:
        from facetrack_web.videos.analyzing import name_video_again

        name_video_again(self.video, run)


class Copy(Job):
    """The video encoded afresh. It is made when first asked for, and kept until it is stale."""

    class Kind(models.TextChoices):
        MP4 = "playable.mp4"
        WEBM = "playable.webm"
        ANNOTATED = "annotated.mp4"

    queue = "videos"

    video = models.ForeignKey(Video, models.CASCADE, related_name="copies")
    kind = models.CharField(max_length=20, choices=Kind)
    file = models.FileField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "kind"], name="one_copy_each")]

    def __str__(self) -> str:
        return f"{self.kind} of video {self.video_id}"

    @property
    def container(self) -> str:
        return self.kind.rpartition(".")[2]

    def work(self, run: Run) -> None:
        from facetrack_web.videos.copies import make_copy

        make_copy(self, run)


@transaction.atomic
def delete_copies(copies: models.QuerySet[Copy]) -> None:
    """Read afresh under a lock, so that a copy that is just being stored goes with its file."""
    for copy in copies.select_for_update():
        copy.delete()

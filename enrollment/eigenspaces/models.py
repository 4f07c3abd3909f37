"""Neither model holds any text of the user's, in which a name could outlive its person.

The jobs import their work when they run, which keeps start-up quick.
"""

from django.db import models
from django.utils import timezone

from enrollment.jobs import Job, Run
from enrollment.models import Person

FOLDER = "poses"


class Sequence(Job):
    """One person's turning head. Its job cuts the heads out of a video."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="pose_sequences")
    added_at = models.DateTimeField(default=timezone.now)

    upload = models.FileField(blank=True, help_text="Its own video, kept until the job has ended.")
    borrowed = models.CharField(max_length=100, blank=True, help_text="Or another's stored video.")
    rows = models.BinaryField(default=b"", help_text="Where the head is in the borrowed video.")

    file = models.FileField(blank=True, help_text="`heads`, `yaws` and `times`, as `.npz`.")
    frames = models.PositiveSmallIntegerField(default=0)
    min_yaw = models.FloatField(null=True)
    max_yaw = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"pose sequence {self.pk}"

    def work(self, run: Run) -> None:
        from enrollment.eigenspaces.cutting import cut_sequence

        cut_sequence(self, run)


class Space(Job):
    """The eigenspaces of one sequence, or of the mean of several."""

    sequences = models.ManyToManyField(Sequence, related_name="spaces")
    representations = models.JSONField()
    added_at = models.DateTimeField(default=timezone.now)
    file = models.FileField(blank=True, help_text="An `Atlas`, as `.npz`.")

    def __str__(self) -> str:
        return f"pose eigenspace {self.pk}"

    def work(self, run: Run) -> None:
        from enrollment.eigenspaces.spaces import build

        build(self, run)

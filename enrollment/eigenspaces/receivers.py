"""What happens to sequences and eigenspaces when their person is erased or exported."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.dispatch import receiver

from enrollment.eigenspaces.deletion import delete_sequences, drop_refused_uploads
from enrollment.eigenspaces.models import Sequence, Space
from enrollment.jobs import Status
from enrollment.models import Person
from enrollment.signals import erasing, exporting, housekeeping


@receiver(erasing)
def forget(person: Person, **_: Any) -> None:
    delete_sequences(person.pose_sequences.all())


@receiver(exporting)
def export(person: Person, **_: Any) -> Iterator[tuple[str, bytes]]:
    """Their sequences, and the eigenspaces that show no one else."""
    sequences = person.pose_sequences.filter(status=Status.DONE).order_by("pk")
    spaces = Space.objects.filter(status=Status.DONE, sequences__person=person).exclude(
        sequences__in=Sequence.objects.exclude(person=person)
    )
    facts = list(sequences.values("id", "added_at", "frames", "min_yaw", "max_yaw"))
    yield "poses.json", json.dumps(facts, cls=DjangoJSONEncoder, indent=2).encode()
    files = {f"poses/sequence-{each.pk}.npz": each.file for each in sequences}
    files |= {f"poses/eigenspace-{each.pk}.npz": each.file for each in spaces}
    for path, stored in files.items():
        with stored.open("rb") as file:
            yield path, file.read()


@receiver(housekeeping)
def tidy(**_: Any) -> None:
    drop_refused_uploads()

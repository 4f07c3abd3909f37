"""Deleting sequences and eigenspaces with their files.

Rows are read afresh under a lock, so that a file that a job is just storing goes with its row.
"""

from django.db import transaction
from django.db.models import QuerySet

from enrollment.eigenspaces.models import Sequence, Space
from enrollment.errors import refusing_full_disk
from enrollment.files import discard
from enrollment.jobs import Status


@refusing_full_disk()
@transaction.atomic
def delete_sequences(sequences: QuerySet[Sequence]) -> None:
    """An eigenspace shows its sequences' faces, so it is built again without these, or deleted."""
    doomed = list(sequences.order_by("pk").select_for_update())
    links = Space.sequences.through.objects.filter(sequence__in=doomed)
    spaces = list(Space.objects.filter(pk__in=links.values("space")).select_for_update())
    for sequence in doomed:
        discard([str(sequence.upload), str(sequence.file)])
        sequence.delete()
    for space in spaces:
        discard([str(space.file)])
        if not space.sequences.exists():
            space.delete()
        elif space.status != Status.CANCELLED:
            space.row.update(file="")
            space.enqueue()


@refusing_full_disk()
@transaction.atomic
def delete_spaces(spaces: QuerySet[Space]) -> None:
    for space in spaces.select_for_update():
        discard([str(space.file)])
        space.delete()


def drop_refused_uploads() -> None:
    """A refused sequence keeps only its reason."""
    refused = Sequence.objects.filter(status=Status.FAILED).exclude(upload="")
    for sequence in refused:
        with transaction.atomic():
            sequence.row.update(upload="")
            discard([str(sequence.upload)])

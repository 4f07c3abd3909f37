"""The use cases on eigenspaces, and the job that builds one."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from enrollment.eigenspaces.models import FOLDER, Sequence, Space
from enrollment.errors import Conflict, Refusal, refusing_full_disk
from enrollment.files import storing
from enrollment.jobs import Run, Status
from tracking.arrays import Floats, Image
from tracking.pose.atlas import Atlas
from tracking.pose.turns import Representation, Turn, mean_turn

MAX_SEQUENCES = 100


@refusing_full_disk()
def request_space(ids: Collection[int], representations: Collection[Representation]) -> Space:
    with transaction.atomic():
        # Locked, so that no deletion of a sequence can miss the new space.
        chosen = list(Sequence.objects.filter(pk__in=ids).order_by("pk").select_for_update())
        if missing := set(ids) - {each.pk for each in chosen if each.status == Status.DONE}:
            raise Refusal(f"Sequence {min(missing)} does not exist, or is not ready.")
        space = Space.objects.create(
            representations=[each.value for each in Representation if each in representations]
        )
        space.sequences.set(chosen)
        space.enqueue()
    return space


@refusing_full_disk()
def retry(space: Space) -> None:
    with transaction.atomic():
        ended = space.row.filter(status__in=(Status.FAILED, Status.CANCELLED))
        if ended.select_for_update().first() is None:
            raise Conflict("Only a build that failed or was cancelled can be tried again.")
        space.enqueue()


def build(space: Space, run: Run) -> None:
    sequences = list(space.sequences.order_by("pk"))
    turns = []
    for index, sequence in enumerate(sequences):
        run.report(index / len(sequences))
        turn = Turn.from_heads(*heads_of(sequence))
        # Averaging each at once keeps a few faces of it in memory instead of all.
        turns.append(mean_turn([turn]) if len(sequences) > 1 else turn)
    whole = mean_turn(turns) if len(turns) > 1 else turns[0]
    atlas = Atlas.of(whole, map(Representation, space.representations))
    with storing(FOLDER, ".npz", ContentFile(atlas.as_npz())) as [stored], run.finishing():
        space.row.update(file=stored)


def heads_of(sequence: Sequence) -> tuple[Image, Floats]:
    """The heads, and their yaws."""
    with _result_of(sequence) as file, np.load(file) as arrays:
        return arrays["heads"], arrays["yaws"]


def atlas_of(space: Space) -> Atlas:
    with _result_of(space) as file:
        return Atlas.from_npz(file)


@contextmanager
def _result_of(job: Sequence | Space) -> Iterator[IO[bytes]]:
    if job.status != Status.DONE:
        raise Conflict(f"The {job} is not ready: its status is {job.status}.")
    try:
        file = default_storage.open(str(job.file))
    except FileNotFoundError as error:
        raise Conflict(f"The file of {job} is missing from the server's storage.") from error
    with file:
        yield file

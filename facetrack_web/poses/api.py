"""Turning sequences and building eigenspaces. `explorer_api` has what can be seen in one."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Status, UploadedFile
from ninja.pagination import paginate

from enrollment.eigenspaces import deletion, sequences, spaces
from enrollment.eigenspaces.models import Sequence, Space
from enrollment.models import Person
from facetrack_web.accounts.access import SMALL_BODY_BYTES, Request, Role, allow
from facetrack_web.poses import explorer_api
from facetrack_web.poses.figures import preview
from facetrack_web.poses.schemas import SequenceOut, SpaceIn, SpaceOut, TrackIn
from facetrack_web.videos.models import Track

router = Router(tags=["pose"])
router.add_router("/pose/eigenspaces", explorer_api.router)


@router.get("/pose/sequences", response=list[SequenceOut])
@allow(Role.VIEWER)
@paginate
def list_sequences(request: Request, person_id: int | None = None) -> QuerySet[Sequence]:
    """Newest first."""
    found = Sequence.objects.select_related("person").order_by("-pk")
    return found if person_id is None else found.filter(person__pk=person_id)


@router.post("/pose/sequences", response=SequenceOut)
@allow(Role.OPERATOR, max_body=sequences.MAX_UPLOAD_BYTES + SMALL_BODY_BYTES)
def upload_sequence(request: Request, person_id: Form[int], file: File[UploadedFile]) -> Sequence:
    """Queue a video of a head that turns. Poll the sequence: a refusal is its `error`."""
    return sequences.add_upload(get_object_or_404(Person, pk=person_id), file)


@router.post("/pose/sequences/from-track", response=SequenceOut)
@allow(Role.OPERATOR)
def add_track_as_sequence(request: Request, body: TrackIn) -> Sequence:
    """Queue a track of an analyzed video. Too short or too still a track is refused at once."""
    person = get_object_or_404(Person, pk=body.person_id)
    track = get_object_or_404(Track, video__pk=body.video_id, number=body.track)
    return sequences.add_track(person, str(track.video.file), track.rows(), track.person_id)


@router.get("/pose/sequences/{int:sequence_id}", response=SequenceOut)
@allow(Role.VIEWER)
def get_sequence(request: Request, sequence_id: int) -> Sequence:
    return get_object_or_404(Sequence, pk=sequence_id)


@router.delete("/pose/sequences/{int:sequence_id}", response={204: None})
@allow(Role.OPERATOR)
def delete_sequence(request: Request, sequence_id: int) -> Status[None]:
    """Stops its job. Its eigenspaces are built again without it, or deleted if none is left."""
    deletion.delete_sequences(get_object_or_404(Sequence, pk=sequence_id).row)
    return Status(204, None)


@router.get("/pose/sequences/{int:sequence_id}/preview.jpg")
@allow(Role.VIEWER)
def preview_sequence(request: Request, sequence_id: int) -> HttpResponse:
    heads, yaws = spaces.heads_of(get_object_or_404(Sequence, pk=sequence_id))
    return HttpResponse(preview(heads, yaws), content_type="image/jpeg")


@router.get("/pose/eigenspaces", response=list[SpaceOut])
@allow(Role.VIEWER)
@paginate
def list_eigenspaces(request: Request) -> QuerySet[Space]:
    """Those that users built, newest first."""
    return _spaces().order_by("-pk")


@router.post("/pose/eigenspaces", response=SpaceOut)
@allow(Role.OPERATOR)
def build_eigenspace(request: Request, body: SpaceIn) -> Space:
    """Queue the build, and poll the eigenspace."""
    return spaces.request_space(body.sequences, body.representations)


@router.get("/pose/eigenspaces/{int:space_id}", response=SpaceOut)
@allow(Role.VIEWER)
def get_eigenspace(request: Request, space_id: int) -> Space:
    return get_object_or_404(_spaces(), pk=space_id)


@router.delete("/pose/eigenspaces/{int:space_id}", response={204: None})
@allow(Role.OPERATOR)
def delete_eigenspace(request: Request, space_id: int) -> Status[None]:
    deletion.delete_spaces(get_object_or_404(Space, pk=space_id).row)
    return Status(204, None)


@router.post("/pose/eigenspaces/{int:space_id}/cancel", response=SpaceOut)
@allow(Role.OPERATOR)
def cancel_eigenspace(request: Request, space_id: int) -> Space:
    space = get_object_or_404(_spaces(), pk=space_id)
    space.cancel()
    return space


@router.post("/pose/eigenspaces/{int:space_id}/retry", response=SpaceOut)
@allow(Role.OPERATOR)
def retry_eigenspace(request: Request, space_id: int) -> Space:
    space = get_object_or_404(_spaces(), pk=space_id)
    spaces.retry(space)
    return space


def _spaces() -> QuerySet[Space]:
    return Space.objects.prefetch_related("sequences__person")

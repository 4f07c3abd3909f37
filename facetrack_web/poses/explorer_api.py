"""Looking into one eigenspace: a user's own by its id, or the shipped one as `generic`."""

import io
import re
from functools import partial
from typing import Annotated, TypeVar

import numpy as np
from django.db.models import Model
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Router, UploadedFile
from pydantic import Json as JsonText

from enrollment.eigenspaces.models import Sequence, Space
from enrollment.eigenspaces.spaces import atlas_of, heads_of
from facetrack_web.accounts.access import SMALL_BODY_BYTES, Request, Role, allow
from facetrack_web.downloads import open_file
from facetrack_web.poses import figures
from facetrack_web.poses.schemas import FiguresOut, PlacementOut, ProjectionOut, TrackedFace
from tracking.media.limits import MAX_FRAME_BYTES
from tracking.pose.atlas import Atlas
from tracking.pose.generic import generic_atlas, shipped_turn, turning_fan
from tracking.pose.turns import Turn

router = Router(tags=["pose"])

SAMPLES = {name: partial(shipped_turn, name) for name in ("level", "up", "down", "london")}
SpaceKey = Annotated[str, Field(description="An eigenspace's id, or `generic`.")]
SequenceKey = Annotated[str, Field(description=f"A sequence's id, {', '.join(SAMPLES)} or fan.")]
Row = TypeVar("Row", bound=Model)


@router.get("/{space}/figures", response=FiguresOut)
@allow(Role.VIEWER)
def get_figures(request: Request, space: Path[SpaceKey]) -> figures.Json:
    """The manifold, the eigen-images and the variance explained, for each representation."""
    return figures.figures(_atlas(space))


@router.get("/{space}/eigenspace.npz")
@allow(Role.VIEWER)
def download_eigenspace(request: Request, space: Path[SpaceKey]) -> HttpResponseBase:
    file = io.BytesIO(_atlas(space).as_npz())
    return open_file(request, file, "application/octet-stream", f"eigenspace-{space}.npz")


@router.get("/{space}/projections/{sequence}", response=ProjectionOut)
@allow(Role.VIEWER)
def project_sequence(
    request: Request, space: Path[SpaceKey], sequence: Path[SequenceKey]
) -> figures.Json:
    """Where another sequence's faces lie in this eigenspace."""
    return figures.projection(_atlas(space), _turn(sequence))


@router.post("/{space}/placement", response=PlacementOut)
@allow(Role.VIEWER, max_body=MAX_FRAME_BYTES + SMALL_BODY_BYTES)
def place_face(
    request: Request,
    space: Path[SpaceKey],
    frame: File[UploadedFile],
    face: Form[JsonText[TrackedFace] | None] = None,
) -> figures.Json:
    """Where a face of this JPEG lies: `face`, or else the largest. Stores nothing."""
    tracked = np.array(list(face.model_dump().values()), np.float32) if face else None
    return {"face": figures.placement(_atlas(space), frame.read(), tracked)}


def _atlas(key: str) -> Atlas:
    return generic_atlas() if key == "generic" else atlas_of(_row(Space, key))


def _turn(key: str) -> Turn:
    if key == "fan":
        return turning_fan()
    return SAMPLES[key]() if key in SAMPLES else Turn.from_heads(*heads_of(_row(Sequence, key)))


def _row(model: type[Row], key: str) -> Row:
    if not re.fullmatch(r"[0-9]{1,18}", key):
        raise Http404
    return get_object_or_404(model, pk=key)

from typing import Any

import segno
from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Router, Status
from ninja.pagination import paginate

from facetrack_web.accounts.access import Request, Role, allow
from facetrack_web.live import cameras
from facetrack_web.live.messages import TrackerStatus
from facetrack_web.live.models import Camera
from facetrack_web.live.relay.switchboard import switchboard
from facetrack_web.live.schemas import CameraIn, CameraOut, PairingOut, TrackerOut

router = Router(tags=["cameras"])


def _cameras() -> QuerySet[Camera]:
    return cameras.with_state(switchboard.roster.streaming_cameras())


@router.get("/cameras", response=list[CameraOut])
@allow(Role.VIEWER)
@paginate
def list_cameras(request: Request) -> QuerySet[Camera]:
    return _cameras()


@router.post("/cameras", response=CameraOut)
@allow(Role.OPERATOR)
def add_camera(request: Request, body: CameraIn) -> Camera:
    """Frames are then streamed to the WebSocket `/ws/cameras/{id}/`."""
    return cameras.add(body.name)


@router.get("/cameras/{int:camera_id}", response=CameraOut)
@allow(Role.VIEWER)
def get_camera(request: Request, camera_id: int) -> Camera:
    return get_object_or_404(_cameras(), pk=camera_id)


@router.patch("/cameras/{int:camera_id}", response=CameraOut)
@allow(Role.OPERATOR)
def rename_camera(request: Request, camera_id: int, body: CameraIn) -> Camera:
    camera = get_object_or_404(_cameras(), pk=camera_id)
    cameras.rename(camera, body.name)
    return camera


@router.delete("/cameras/{int:camera_id}", response={204: None})
@allow(Role.OPERATOR)
def remove_camera(request: Request, camera_id: int) -> Status[None]:
    """Ends its stream and its pairing. Its sightings stay until they expire."""
    cameras.remove(get_object_or_404(Camera, pk=camera_id))
    return Status(204, None)


@router.post("/cameras/{int:camera_id}/pairing", response=PairingOut)
@allow(Role.OPERATOR)
def pair_camera(request: Request, camera_id: int) -> dict[str, Any]:
    """A link that lets a device stream to this camera and do nothing else. It ends the last one."""
    secret = cameras.pair(get_object_or_404(Camera, pk=camera_id), request.user)
    url = request.build_absolute_uri(settings.FACETRACK_URL + reverse("pair", args=[secret]))
    return {"url": url, "qr_code": segno.make_qr(url).svg_data_uri(scale=6, light="#fff")}


@router.delete("/cameras/{int:camera_id}/pairing", response={204: None})
@allow(Role.OPERATOR)
def unpair_camera(request: Request, camera_id: int) -> Status[None]:
    cameras.unpair(get_object_or_404(Camera, pk=camera_id))
    return Status(204, None)


@router.get("/trackers", response=list[TrackerOut])
@allow(Role.VIEWER)
@paginate
def list_trackers(request: Request) -> list[TrackerStatus]:
    """The tracking workers that are running now, and the cameras that each one has."""
    return switchboard.roster.statuses()

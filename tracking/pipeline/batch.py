"""One step of many trackers, with the numerics of all their faces in one batch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tracking.alignment.face_model import FaceModel
from tracking.alignment.template import Templates, follow
from tracking.backend import Backend
from tracking.frames import Frame
from tracking.pipeline.track import EARLY, Track
from tracking.pose.estimator import PoseEstimator
from tracking.results import FrameResult

if TYPE_CHECKING:
    from tracking.pipeline.tracker import Tracker

MOST_STEPS = 4
TOLERANCE = 0.03

Faces = Sequence[tuple[Track, Frame]]


def update_together(steps: Sequence[tuple["Tracker", Frame]]) -> list[FrameResult]:
    """Give each tracker its next frame. The trackers are distinct and share one engine."""
    if not steps:
        return []
    engine = steps[0][0].engine
    align(engine.backend, [(t, frame) for tracker, frame in steps for t in tracker.predict(frame)])
    shown = [(track, frame) for tracker, frame in steps for track in tracker.detect(frame)]
    take_templates(engine.backend, [(t, frame) for t, frame in shown if t.template is None])
    _level(engine.face_model, [(t, frame) for t, frame in shown if t.levelling_is_due(frame.time)])
    # A batch costs little more than one face, so those that are nearly due go along.
    if any(track.pose_is_due(frame.time) for track, frame in shown):
        _estimate_poses(engine.pose, [(t, f) for t, f in shown if t.pose_is_due(f.time, EARLY)])
    return [tracker.report(frame) for tracker, frame in steps]


def align(backend: Backend, faces: Faces) -> None:
    if not faces:
        return
    tracks, frames = zip(*faces, strict=True)
    templates = Templates.stacked(backend, [track.template for track in tracks])
    start = backend.upload([track.warp for track in tracks])
    followed = follow(backend, templates, frames, start, MOST_STEPS, TOLERANCE)
    xp, patches = backend.xp, followed.patches
    moved = patches - xp.concat([track.patch for track in tracks])
    changes = (moved.mT @ moved)[:, 0, :] * (0.5 / patches.shape[1])
    results = xp.concat([followed.warps, followed.explained, changes], axis=1)
    for index, (*warp, explained, change) in enumerate(backend.download(results).tolist()):
        tracks[index].aligned(warp, explained, change)
        tracks[index].patch = patches[index : index + 1, ...]


def take_templates(backend: Backend, faces: Faces) -> None:
    if not faces:
        return
    tracks, frames = zip(*faces, strict=True)
    templates = Templates.take(backend, frames, backend.upload([track.warp for track in tracks]))
    for index, track in enumerate(tracks):
        track.template = templates[index]
        track.patch = track.template.patches


def _level(face_model: FaceModel, faces: Faces) -> None:
    if not faces:
        return
    tracks, frames = zip(*faces, strict=True)
    missing = face_model.missing_rolls(frames, np.array([track.landmarks for track in tracks]))
    for (track, frame), roll in zip(faces, missing.tolist(), strict=True):
        track.levelled(frame.time, roll)


def _estimate_poses(estimator: PoseEstimator, faces: Faces) -> None:
    tracks, frames = zip(*faces, strict=True)
    boxes = np.array([track.box for track in tracks], np.float32)
    poses = estimator.estimate(frames, boxes, np.array([track.landmarks for track in tracks]))
    for (track, frame), (yaw, pitch, _) in zip(faces, poses.tolist(), strict=True):
        track.posed(frame.time, yaw, pitch)

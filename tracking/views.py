"""A detected face in one frame, and what it is worth before it is embedded."""

from dataclasses import dataclass

import numpy as np

from tracking.alignment.face_model import FaceModel
from tracking.arrays import Floats, Image
from tracking.detection.detector import Detector
from tracking.detection.search import embedding_crop
from tracking.frames import Frame
from tracking.geometry import crop_face, sizes, warps_from_landmarks
from tracking.identity.quality import share_in_picture, view_quality
from tracking.results import Pose

JUDGED_SIZE = 48
THUMBNAIL_SIZE = 192
THUMBNAIL_REACH = 1.7
CUT_OFF_MERIT = 0.6


@dataclass(frozen=True, slots=True)
class Look:
    frame: Frame
    box: Floats
    landmarks: Floats
    patch: Floats
    """The luma in the face's frame, `JUDGED_SIZE` on a side."""
    quality: float

    @property
    def merit(self) -> float:
        """As a picture of the person: less than the quality if the frame's edge cuts the face."""
        x, y, width, height = self.box.tolist()
        whole = 0 <= x <= self.frame.width - width and 0 <= y <= self.frame.height - height
        return self.quality * (1 if whole else CUT_OFF_MERIT)

    def crop(self, detector: Detector) -> Image:
        return embedding_crop(detector, self.frame, self.box, self.landmarks)

    def rough_crop(self) -> Image:
        """As `crop`, without the closer look that makes the landmarks exact."""
        return crop_face(self.frame.bgr, warps_from_landmarks(self.landmarks))

    def thumbnail(self) -> Image:
        """Not turned and not enlarged, so that it can be enrolled like any photo."""
        x, y, width, height = self.box.tolist()
        side = THUMBNAIL_REACH * max(width, height)
        upright = np.array([side, 0, x + width / 2, y + height / 2])
        return crop_face(self.frame.bgr, upright, min(int(side), THUMBNAIL_SIZE))


def look_at(
    face_model: FaceModel, frame: Frame, box: Floats, landmarks: Floats, score: float, pose: Pose
) -> Look:
    warps = warps_from_landmarks(landmarks[None])
    patch = frame.patch(warps[0], JUDGED_SIZE).astype(np.float32)
    fit = float(face_model.explains([frame], warps)[0])
    in_picture = share_in_picture(warps[0], frame)
    quality = view_quality(float(sizes(box)), pose, score, fit, patch, in_picture)
    return Look(frame, box, landmarks, patch, quality)

"""The mean sequences behind the generic pose eigenspace."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tracking.frames import Frame
from tracking.pose.framing import landmark_rolls
from tracking.pose.turns import Turn, cut_heads, mean_turn
from tracking.training.datasets import LabelledFace
from tracking.training.pose.heads import stated_angles


def studio_turns(faces: Sequence[LabelledFace], pitch: float = 0.0) -> dict[str, Turn]:
    """Each person's views at one pitch, with the stated yaws."""
    views: dict[str, list[tuple[LabelledFace, float]]] = defaultdict(list)
    for face in faces:
        angles = stated_angles(face)
        if angles and angles[1] == pitch:
            views[face.person].append((face, angles[0]))
    return {
        person: Turn.from_heads(
            cut_heads(
                [Frame.from_bgr(face.image()) for face, _ in seen],
                np.array([face.box for face, _ in seen]),
                landmark_rolls(np.array([face.landmarks for face, _ in seen])),
            ),
            np.array([yaw for _, yaw in seen], np.float32),
        )
        for person, seen in views.items()
    }


def generic_turns(
    pointing: Sequence[LabelledFace], london: Sequence[LabelledFace]
) -> dict[str, Turn]:
    sets = {"level": (pointing, 0), "up": (pointing, 30), "down": (pointing, -30)}
    return {
        name: mean_turn(list(studio_turns(faces, pitch).values()))
        for name, (faces, pitch) in (sets | {"london": (london, 0)}).items()
    }

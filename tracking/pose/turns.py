"""Sequences of a turning head, as intensity faces and as composite Gabor faces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from tracking.arrays import Floats, Image
from tracking.backend import CPU
from tracking.frames import Frame
from tracking.pose.framing import head_warps
from tracking.pose.gabor import WAVES_PER_FACE, GaborTransform

SIZE = 64
BOX_HEIGHTS = 1.2
"""The paper's pictures hold the whole head."""

OVAL = (0.8, 0.9)
"""Its half-axes, in halves of the picture. Outside it, the wall fades out of the description."""

YAW_STEP = 10
"""The spacing, in degrees, of a mean sequence."""

# Four orientations at half the size have as many values as the picture itself.
_MIDDLE_FREQUENCY = GaborTransform(SIZE, SIZE // 2, WAVES_PER_FACE[1:2])


class Representation(StrEnum):
    INTENSITY = "intensity"
    GABOR = "gabor"


@dataclass(frozen=True)
class Turn:
    yaws: Floats
    vectors: Mapping[Representation, Floats]
    """(frames, SIZE * SIZE) in each representation."""

    @classmethod
    def from_heads(cls, heads: Image, yaws: Floats) -> "Turn":
        return cls(yaws, {each: describe(heads, each) for each in Representation})

    @property
    def faces(self) -> Image:
        """(frames, SIZE, SIZE)"""
        return as_pictures(self.vectors[Representation.INTENSITY], Representation.INTENSITY)


def cut_heads(frames: Sequence[Frame], boxes: Floats, rolls: Floats) -> Image:
    """Upright grey heads, (n, SIZE, SIZE), one from each frame. `rolls` are in radians."""
    warps = head_warps(boxes, rolls, BOX_HEIGHTS)
    return CPU.download(CPU.sample(frames, warps, SIZE)).astype(np.uint8)


def describe(heads: Image, representation: Representation) -> Floats:
    """Heads as vectors with zero mean and unit variance, which takes out exposure and gain."""
    values = heads.astype(np.float32)
    if representation is Representation.GABOR:
        # Without the root, the head's outline against the wall drowns out the face.
        values = np.sqrt(_MIDDLE_FREQUENCY(values))
    places = (np.arange(values.shape[-1], dtype=np.float32) + 0.5) / values.shape[-1] * 2 - 1
    oval = np.exp(-(((places / OVAL[0]) ** 2 + (places[:, None] / OVAL[1]) ** 2) ** 2))
    weights = np.broadcast_to(oval, values.shape[1:]).ravel()
    values = values.reshape(len(heads), SIZE * SIZE)
    values = (values - (values @ weights / weights.sum())[:, None]) * weights
    return np.asarray(values / np.maximum(values.std(1, keepdims=True), 0.01), np.float32)


def as_pictures(vectors: Floats, representation: Representation) -> Image:
    """Vectors stretched to grey pictures. A Gabor face is a column of its four orientations."""
    low, high = np.percentile(vectors, (0.2, 99.8), axis=1, keepdims=True)
    grey = ((vectors - low) / (high - low + 1e-9)).clip(0, 1) * 255
    width = SIZE // 2 if representation is Representation.GABOR else SIZE
    return np.asarray(grey.reshape(len(vectors), -1, width).round(), np.uint8)


def mean_turn(turns: Sequence[Turn]) -> Turn:
    """The mean face at each angle. A sequence counts once there, however long it lingered."""
    steps = np.concatenate([np.round(turn.yaws / YAW_STEP) for turn in turns])
    members = np.unique(steps)[:, None] == steps
    ends = np.cumsum([len(turn.yaws) for turn in turns])[:-1]
    shares = np.hstack(
        [part / part.sum(1, keepdims=True).clip(1) for part in np.split(members, ends, axis=1)]
    )
    shares = (shares / shares.sum(1, keepdims=True)).astype(np.float32)
    return Turn(
        shares @ np.concatenate([turn.yaws for turn in turns]).astype(np.float32),
        {
            each: shares @ np.concatenate([turn.vectors[each] for turn in turns])
            for each in Representation
        },
    )

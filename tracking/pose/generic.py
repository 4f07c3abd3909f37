"""The generic pose eigenspace: mean sequences over many people, and a non-face to compare."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from tracking.pose.atlas import Atlas
from tracking.pose.turns import SIZE, Representation, Turn
from tracking.weights import SHIPPED

MEAN_TURNS = SHIPPED / "pose_turns.npz"
_LEVELS = 20
"""Steps for each standard deviation, when a face is stored in bytes."""


def save_turns(path: Path, turns: Mapping[str, Turn]) -> None:
    arrays = {f"{name}.yaws": turn.yaws for name, turn in turns.items()} | {
        f"{name}.{each}": (vectors * _LEVELS).round().clip(-127, 127).astype(np.int8)
        for name, turn in turns.items()
        for each, vectors in turn.vectors.items()
    }
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def shipped_turn(name: str) -> Turn:
    """Pointing'04 with the chin "level", 30° "up" or 30° "down", or the five views of "london"."""
    with np.load(MEAN_TURNS) as stored:
        return Turn(
            stored[f"{name}.yaws"],
            {each: stored[f"{name}.{each}"] / np.float32(_LEVELS) for each in Representation},
        )


@cache
def generic_atlas() -> Atlas:
    return Atlas.of(shipped_turn("level"))


@cache
def turning_fan() -> Turn:
    """A drawn desk fan that turns from profile to profile, like the paper's non-face."""
    yaws = np.arange(-90, 91, 15, dtype=np.float32)
    down, across = np.indices((4 * SIZE, 4 * SIZE)) / (2 * SIZE) - 1
    pictures = []
    for yaw in np.radians(yaws):
        flat = (across + 0.15 * np.sin(yaw)) / (0.2 + 0.8 * np.cos(yaw)) + 1j * (down + 0.1)
        radius = np.abs(flat)
        blades = (radius < 0.68) & (np.cos(4 * np.angle(flat) + 3 * radius) > 0)
        motor = np.hypot(across - 0.2 * np.sin(yaw), down + 0.1) < 0.18
        frame = (np.abs(radius - 0.78) < 0.03) | ((np.abs(across) < 0.06) & (down > 0))
        grey = np.select([motor, blades, frame], [40, 110, 60], 200).astype(np.uint8)
        pictures.append(cv2.resize(grey, (SIZE, SIZE), interpolation=cv2.INTER_AREA))
    return Turn.from_heads(np.array(pictures), yaws)

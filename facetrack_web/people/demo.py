"""Sample people and a clip, made from two public-domain portraits."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from django.conf import settings
from django.core.files import File

from enrollment.audit import Actor
from enrollment.jobs import run_here
from enrollment.people import enroll
from facetrack_web.videos.library import add_video
from facetrack_web.videos.models import Video
from tracking.arrays import Image
from tracking.media import read_photo
from tracking.media.writer import VideoWriter

CLIP_NAME = "Sample clip.mp4"
SIZE, RATE, SECONDS = (960, 540), 15, 9
PRINT_SIZE, PRINT_BORDER = (300, 372), 8


class Sample(NamedTuple):
    name: str
    file: str
    crop: tuple[slice, slice]
    path: dict[float, float]
    """From seconds to the x of the print's centre."""

    @property
    def photo(self) -> Path:
        return Path(settings.FRONTEND, "static", "samples", self.file)


SAMPLES = [
    Sample(
        "Eileen Collins",
        "collins.jpg",
        np.s_[0:310, 100:350],
        {0: 420, 1.5: 310, 4: 300, 5.2: -200, 6.2: -200, 7.4: 290, 9: 305},
    ),
    Sample("Grace Hopper", "hopper.jpg", np.s_[0:570, 32:492], {1: 1160, 2.4: 660, 9: 650}),
]


def add_samples() -> Video:
    """Whatever is there from an earlier run is left as it is."""
    actor = Actor(None, "no one: a public-domain sample")
    for sample in SAMPLES:
        with sample.photo.open("rb") as photo:
            enroll(sample.name, photo, actor, consent=True, reuse=True)
    video = Video.objects.filter(name=CLIP_NAME).first() or _add_clip()
    run_here(video)
    return video


def clip_frames() -> Iterator[Image]:
    """The portraits as prints that drift across a wall, leave it and come back."""
    prints = [_print(sample) for sample in SAMPLES]
    shades = np.linspace((96, 66, 52), (44, 30, 26), SIZE[1]).astype(np.uint8)
    wall = np.repeat(shades[:, None], SIZE[0], axis=1)
    for time in np.arange(SECONDS * RATE) / RATE:
        frame = wall.copy()
        for phase, (sample, picture) in enumerate(zip(SAMPLES, prints, strict=True)):
            x = np.interp(time, list(sample.path), list(sample.path.values()))
            centre = picture.shape[1] / 2, picture.shape[0] / 2
            sway = np.sin(1.1 * time + 2 * phase)
            matrix = cv2.getRotationMatrix2D(centre, 5 * sway, 1.05 + 0.04 * sway)
            matrix[:, 2] += x - centre[0], SIZE[1] / 2 - centre[1]
            cv2.warpAffine(picture, matrix, SIZE, frame, borderMode=cv2.BORDER_TRANSPARENT)
        yield frame


def _print(sample: Sample) -> Image:
    cut = cv2.resize(
        read_photo(sample.photo)[sample.crop], PRINT_SIZE, interpolation=cv2.INTER_AREA
    )
    border = [(PRINT_BORDER, PRINT_BORDER)] * 2 + [(0, 0)]
    return np.pad(cut.astype(np.uint8), border, constant_values=240)


def _add_clip() -> Video:
    with tempfile.TemporaryFile() as file:
        with VideoWriter(file, SIZE, RATE) as writer:
            for index, frame in enumerate(clip_frames()):
                writer.write(frame, index / RATE)
        file.flush()
        return add_video(File(file, CLIP_NAME))

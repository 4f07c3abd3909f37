"""The job that encodes a video afresh: for a browser to play, or with the results drawn in."""

import math

from enrollment.errors import Refusal
from enrollment.files import storing
from enrollment.jobs import Run
from facetrack_web.videos.analyzing import Reading, opened
from facetrack_web.videos.annotation import Annotator
from facetrack_web.videos.models import FOLDER, Copy
from facetrack_web.videos.scratch import scratch_file
from tracking.media.soundtrack import soundtrack
from tracking.media.writer import VideoWriter, fitted

PLAYABLE_PIXELS = 1280 * 720
ANNOTATED_PIXELS = 3840 * 2160


def make_copy(copy: Copy, run: Run) -> None:
    video, annotated = copy.video, copy.kind == Copy.Kind.ANNOTATED
    size = _at_most(video.largest_size, ANNOTATED_PIXELS if annotated else PLAYABLE_PIXELS)
    verdicts = video.verdicts()
    annotator = Annotator(video.rows() if annotated else (), verdicts, size)
    with scratch_file() as file:
        with (
            opened(video) as pictures,
            opened(video) as sound,
            VideoWriter(file, size, video.rate, copy.container, soundtrack(sound)) as writer,
        ):
            for index, frame in enumerate(Reading(pictures, run)):
                canvas, scale, corner = fitted(frame.bgr, writer.size)
                annotator.draw(index, canvas, scale, corner)
                writer.write(canvas, frame.time)
        with storing(FOLDER, f".{copy.container}", file) as [name], run.finishing():
            # A change of names deletes this job, unless it began before the job was visible.
            if annotated and video.verdicts() != verdicts:
                raise Refusal("A name changed while the video was being drawn. Try again.")
            copy.row.update(file=name)


def _at_most(size: tuple[int, int], pixels: int) -> tuple[int, int]:
    scale = min(math.sqrt(pixels / math.prod(size)), 1)
    return round(size[0] * scale), round(size[1] * scale)

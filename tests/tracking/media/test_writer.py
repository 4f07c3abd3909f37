import io

import av
import cv2
import numpy as np
import pytest

from tests.variants import encode, pictures
from tracking.media import open_video
from tracking.media.soundtrack import soundtrack
from tracking.media.writer import VideoWriter, fitted

TIMES = [0, 0.04, 0.05, 0.3, 0.34, 0.9]


@pytest.mark.parametrize("source", ["mp4", "mpegts"])
@pytest.mark.parametrize("container", ["mp4", "webm"])
def test_a_copy_keeps_the_pictures_their_times_and_the_sound(source, container):
    original, copy = io.BytesIO(encode(pictures(25), source, sound=1)), io.BytesIO()
    with (
        open_video(original) as video,
        VideoWriter(copy, (321, 241), 25, container, soundtrack(video)) as writer,
    ):
        for picture, time in zip(pictures(6), TIMES, strict=True):
            writer.write(picture, time)

    with open_video(copy) as video:
        frames = list(video)
    assert video.start == pytest.approx(0, abs=0.01)
    assert [frame.time for frame in frames] == pytest.approx(TIMES, abs=1e-3)
    assert cv2.absdiff(frames[-1].bgr, pictures(6)[-1]).mean() < 4
    with av.open(copy) as file:
        sound = np.hstack([piece.to_ndarray() for piece in file.decode(audio=0)])
    assert sound.shape[1] / 48000 == pytest.approx(0.9, abs=0.08)
    assert sound[:, 4800:].std() > 0.15


def test_a_picture_of_another_shape_is_centred():
    canvas, scale, corner = fitted(np.full((100, 50, 3), 255, np.uint8), (400, 200))
    assert (scale, corner) == (2, (150, 0))
    assert canvas[:, 150:250].all()
    assert canvas.sum() == canvas[:, 150:250].sum()

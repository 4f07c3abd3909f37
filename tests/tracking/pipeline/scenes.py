"""Made-up clips of the two sample portraits, and galleries for them."""

from functools import cache

import numpy as np

from tests.samples import portrait, scene
from tracking.engines import load_engine
from tracking.frames import Frame
from tracking.identity.gallery import Gallery
from tracking.portraits import embed_portrait, find_portraits

engine_named = cache(load_engine)


def gallery_of(engine, *names):
    vectors = [
        embed_portrait(engine, portrait(name), find_portraits(engine, portrait(name)).faces[0].box)
        for name in names
    ]
    return Gallery(engine.stamp, range(len(names)), np.array(vectors), dict(enumerate(names)))


def steady(seconds, rate=15):
    return np.arange(round(seconds * rate)) / rate


def irregular(seconds):
    times = np.cumsum(
        np.random.default_rng(1).choice([0.02, 0.04, 0.07, 0.15], 60 * round(seconds + 1))
    )
    return times[times < seconds]


def clip(times, picture_at):
    """`picture_at(time)` gives a picture, or the faces of a `scene`."""
    for time in times:
        picture = picture_at(time)
        yield Frame.from_bgr(scene(*picture) if isinstance(picture, list) else picture, float(time))


def centre(face):
    return face.box.x + face.box.w / 2, face.box.y + face.box.h / 2

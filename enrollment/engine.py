"""The engine that the settings ask for."""

import threading
from functools import cache

from django.conf import settings

from tracking.engines import Engine, engine_name, engine_stamp, load_engine

_loading = threading.Lock()
# "auto" is settled once, so that the stamp stays the engine's if models arrive meanwhile.
_name, _stamp, _engine = cache(engine_name), cache(engine_stamp), cache(load_engine)


def current_engine() -> Engine:
    """Loaded on first use, and then shared by all the threads of the process."""
    with _loading:
        return _engine(current_engine_name(), settings.FACETRACK_MODELS, settings.FACETRACK_DEVICE)


def current_engine_name() -> str:
    return _name(settings.FACETRACK_ENGINE, settings.FACETRACK_MODELS)


def current_stamp() -> str:
    """The stamp of `current_engine()`, without loading its networks."""
    return _stamp(current_engine_name(), settings.FACETRACK_MODELS)

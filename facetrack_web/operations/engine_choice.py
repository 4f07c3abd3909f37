"""Settles at start-up which engine runs. Apart from `download-models`, only this tries the hub."""

import os
from collections.abc import Callable

from django.conf import settings

from enrollment.engine import current_engine_name
from tracking.devices import open_backend
from tracking.hub import HubError, download_models, models_present

_HOW_TO_GET_NEURAL = (
    "For the more accurate neural engine, start again with Hugging Face in reach, or run the "
    "command `download-models` elsewhere and copy its files into {folder}."
)


def choose_engine(say: Callable[[str], None]) -> None:
    """Raises `EngineError` or `DeviceError` if what the settings insist on cannot be had."""
    folder = settings.FACETRACK_MODELS
    if settings.FACETRACK_ENGINE in ("auto", "neural") and not models_present(folder):
        say("Downloading the neural engine's models from Hugging Face...")
        try:
            download_models(folder)
        except HubError as error:
            say(str(error))
    name = current_engine_name()
    say(f"Engine: {name}, on {open_backend(settings.FACETRACK_DEVICE).name}")
    if settings.FACETRACK_ENGINE == "auto" and name != "neural":
        say(_HOW_TO_GET_NEURAL.format(folder=folder))
    # A worker that restarts after the models have arrived must still agree with this process.
    os.environ["FACETRACK_ENGINE"] = name

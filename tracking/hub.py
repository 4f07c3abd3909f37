"""The `neural` engine's two models: where they are published, and their checksums."""

import hashlib
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

REACH_TIMEOUT_S = 3.0


class HubError(RuntimeError):
    """The models could not be downloaded."""


@dataclass(frozen=True)
class HubModel:
    repository: str
    filename: str
    sha256: str

    def is_in(self, folder: Path) -> bool:
        path = folder / self.filename
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


YUNET = HubModel(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
SFACE = HubModel(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
MODELS = (YUNET, SFACE)


def models_present(folder: Path) -> bool:
    return all(model.is_in(folder) for model in MODELS)


def download_models(folder: Path, endpoint: str | None = None) -> None:
    """Fetch the models that are missing. A file appears in `folder` only once it is verified."""
    for model in MODELS:
        if not model.is_in(folder):
            try:
                _download(model, folder, endpoint)
            except Exception as error:  # the client raises its own, its HTTP library's and the OS's
                reason = str(error).strip().partition("\n")[0] or type(error).__name__
                raise HubError(f"Could not download {model.repository}: {reason}") from error


def _download(model: HubModel, folder: Path, endpoint: str | None) -> None:
    # Read at import. Without it the client describes this installation in its requests.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    # The download itself retries for minutes, and no time-out covers a name lookup: ask first.
    url = hub.hf_hub_url(model.repository, model.filename, endpoint=endpoint)
    asking = ThreadPoolExecutor(1)
    answer = asking.submit(hub.get_hf_file_metadata, url, token=False, timeout=REACH_TIMEOUT_S)
    asking.shutdown(wait=False)
    if not wait([answer], REACH_TIMEOUT_S).done:
        raise TimeoutError(f"the hub did not answer in {REACH_TIMEOUT_S:g} seconds")
    answer.result()

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        path = hub.hf_hub_download(
            model.repository,
            model.filename,
            local_dir=staging,
            cache_dir=staging,
            token=False,
            endpoint=endpoint,
        )
        if not model.is_in(Path(staging)):
            raise ValueError("the file does not have the pinned checksum")
        Path(path).replace(folder / model.filename)

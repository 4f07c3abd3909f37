"""An engine is a detector and an embedder, with the models that all engines share."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tracking.alignment.face_model import FACE_MODEL_PATH, FaceModel, Subspaces
from tracking.backend import Backend
from tracking.detection.detector import Detector
from tracking.devices import open_backend
from tracking.hub import MODELS, SFACE, YUNET, models_present
from tracking.identity.calibration import Calibration
from tracking.identity.embedder import Embedder
from tracking.identity.subspace import SubspaceEmbedder
from tracking.pose.estimator import PoseEstimator
from tracking.weights import SHIPPED

if TYPE_CHECKING:
    from tracking.identity.network import IdentityNetwork

ENGINES = ("auto", "neural", "builtin", "subspace")


class EngineError(RuntimeError):
    """The engine that was asked for cannot be loaded."""


@dataclass(frozen=True)
class Engine:
    name: str
    stamp: str
    """Vectors are comparable only if the engines that made them have the same stamp."""
    backend: Backend
    detector: Detector
    embedder: Embedder
    calibration: Calibration
    glancer: "IdentityNetwork"
    """Tells cheaply whether a track still shows the same face. It never names anyone."""
    face_model: FaceModel
    pose: PoseEstimator


def engine_name(name: str, models: Path) -> str:
    """The engine that `name` stands for, given the folder of neural models."""
    if name not in ENGINES:
        raise EngineError(f"The engine must be one of {', '.join(ENGINES)}, not {name!r}.")
    if name == "auto":
        return "neural" if models_present(models) else "builtin"
    if name == "neural" and not models_present(models):
        missing = " and ".join(model.filename for model in MODELS if not model.is_in(models))
        raise EngineError(
            f"The neural engine needs an intact copy of {missing} in {models}. "
            "Run the download-models command, or set FACETRACK_MODELS to a folder that has them."
        )
    return name


def engine_stamp(name: str, models: Path) -> str:
    """The stamp that `load_engine` would give, without loading a network."""
    name = engine_name(name, models)
    if name == "neural":
        weights = (YUNET.sha256 + SFACE.sha256).encode()
    else:
        embedder = SHIPPED / "embedder.onnx" if name == "builtin" else FACE_MODEL_PATH
        paths = [*sorted(SHIPPED.glob("detector*.onnx")), embedder]
        weights = b"".join(path.read_bytes() for path in paths)
    return f"{name}-{hashlib.sha256(weights).hexdigest()[:16]}"


def load_engine(name: str, models: Path, device: str = "auto") -> Engine:
    return assemble_engine(engine_name(name, models), models, open_backend(device))


def assemble_engine(name: str, models: Path, backend: Backend) -> Engine:
    # Imported here: a process that only asks for the name or the stamp needs no ONNX Runtime.
    from tracking.detection.network import FaceNetwork
    from tracking.detection.yunet import YuNet
    from tracking.identity.network import IdentityNetwork
    from tracking.identity.sface import SFace

    face_model, own_network = FaceModel(Subspaces.load(), backend), IdentityNetwork(backend)
    detector: Detector
    embedder: Embedder
    if name == "neural":
        detector = YuNet(models / YUNET.filename, backend)
        embedder = SFace(models / SFACE.filename, backend)
    else:
        detector = FaceNetwork(backend)
        embedder = own_network if name == "builtin" else SubspaceEmbedder(face_model)
    return Engine(
        name,
        engine_stamp(name, models),
        backend,
        detector,
        embedder,
        Calibration.shipped(name),
        own_network,
        face_model,
        PoseEstimator.shipped(backend),
    )

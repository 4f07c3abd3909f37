"""The `neural` engine's two models: where they are published, and their checksums."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HubModel:
    repository: str
    filename: str
    sha256: str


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

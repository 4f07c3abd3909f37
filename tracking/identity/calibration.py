"""What an embedder's similarities mean."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    threshold: float

    @classmethod
    def shipped(cls, engine_name: str) -> "Calibration":
        return cls({"neural": 0.45}.get(engine_name, 0.75))

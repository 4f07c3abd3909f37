"""What a user would run instead, on one thread.

stock   OpenCV's YuNet and SFace on every frame, at OpenCV's published thresholds
tuned   the same networks on ONNX Runtime, detecting every 5th frame, naming once a second

The peers share no code with the product, so that tuning the product cannot change them.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import onnx
import onnxruntime
from scipy.optimize import linear_sum_assignment

from benchmarks.score import Row
from tracking.arrays import Floats
from tracking.hub import SFACE, YUNET


@dataclass
class Track:
    number: int
    face: Floats
    seen_at: float
    named_at: float = -np.inf
    name: str = ""


def overlap(a: Floats, b: Floats) -> float:
    sides = np.minimum(a[:2] + a[2:4], b[:2] + b[2:4]) - np.maximum(a[:2], b[:2])
    shared = np.prod(np.maximum(0, sides))
    return float(shared / (a[2] * a[3] + b[2] * b[3] - shared))


class Stock:
    """A face is a row of 15: box, five landmarks, score. `threshold` is a cosine."""

    detect_every, name_every_s, min_score, threshold = 1, 0.0, 0.9, 0.363

    def __init__(self, models: Path) -> None:
        self.yunet_path, self.sface_path = (str(models / m.filename) for m in (YUNET, SFACE))
        self.detector = cv2.FaceDetectorYN.create(self.yunet_path, "", (320, 320), self.min_score)
        # The published graph lists its weights as inputs, which neither runner accepts.
        sface = onnx.load(self.sface_path)
        del sface.graph.input[1:]
        self.sface_graph = sface.SerializeToString()
        self.recognizer = cv2.FaceRecognizerSF.create(
            "onnx", np.frombuffer(self.sface_graph, np.uint8), np.zeros(0, np.uint8)
        )
        self.names: list[str] = []
        self.vectors = np.zeros((0, 128), np.float32)

    def detect(self, bgr: Any) -> Any:
        self.detector.setInputSize(bgr.shape[1::-1])
        faces: Any = self.detector.detect(bgr)[1]
        return np.zeros((0, 15)) if faces is None else faces

    def embed(self, bgr: Any, face: Floats) -> Any:
        return self.recognizer.feature(self.recognizer.alignCrop(bgr, face)).ravel()

    def enroll(self, photos: list[Path]) -> None:
        for path in photos:
            bgr = cv2.imread(str(path))
            if len(faces := self.detect(bgr)):
                vector = self.embed(bgr, faces[faces[:, 2].argmax()])
                self.names.append(path.stem)
                self.vectors = np.vstack([self.vectors, vector / np.linalg.norm(vector)])

    def analyze(self, path: Path) -> Iterator[Row]:
        """Overlap tracking that remembers a face for a second."""
        tracks: list[Track] = []
        visible: list[Track] = []
        numbers = itertools.count(1)
        with av.open(str(path)) as container:
            container.streams.video[0].thread_count = 1
            for index, frame in enumerate(container.decode(video=0)):
                if index % self.detect_every == 0:
                    now = frame.time or 0.0
                    tracks = [track for track in tracks if now - track.seen_at < 1]
                    visible = self._follow(frame.to_ndarray(format="bgr24"), now, tracks, numbers)
                for track in visible:
                    box = dict(zip("xywh", track.face[:4].tolist(), strict=True))
                    where = {"source": path.name, "frame": index, "track": track.number}
                    yield {**where, **box, "yaw": "", "name": track.name}

    def _follow(
        self, bgr: Any, now: float, tracks: list[Track], numbers: Iterator[int]
    ) -> list[Track]:
        faces = self.detect(bgr)
        table = np.reshape(
            [overlap(f, t.face) for f in faces for t in tracks], (len(faces), len(tracks))
        )
        pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
        kept = {i: tracks[j] for i, j in pairs if table[i, j] > 0.15}
        visible = [kept.get(i) or Track(next(numbers), face, now) for i, face in enumerate(faces)]
        tracks += [track for i, track in enumerate(visible) if i not in kept]
        for track, face in zip(visible, faces, strict=True):
            track.face, track.seen_at = face, now
            if self.names and now - track.named_at >= self.name_every_s:
                vector = self.embed(bgr, face)
                scores = self.vectors @ vector / np.linalg.norm(vector)
                track.name = self.names[scores.argmax()] if scores.max() > self.threshold else ""
                track.named_at = now
        return visible


class Tuned(Stock):
    detect_every, name_every_s, min_score, threshold = 5, 1.0, 0.7, 0.45

    def __init__(self, models: Path) -> None:
        super().__init__(models)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        yunet = onnx.load(self.yunet_path)
        for axis in (2, 3):
            yunet.graph.input[0].type.tensor_type.shape.dim[axis].dim_param = f"axis{axis}"
        for output in yunet.graph.output:
            output.type.tensor_type.shape.dim[1].dim_param = output.name
        del yunet.graph.value_info[:]
        self.yunet, self.sface = (
            onnxruntime.InferenceSession(graph, options)
            for graph in (yunet.SerializeToString(), self.sface_graph)
        )

    def detect(self, bgr: Any) -> Any:
        below, beside = -bgr.shape[0] % 32, -bgr.shape[1] % 32
        padded = cv2.copyMakeBorder(bgr, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        outputs = [o[0] for o in self.yunet.run(None, {"input": cv2.dnn.blobFromImage(padded)})]
        found = []
        for level, stride in enumerate((8, 16, 32)):
            kind, objectness, box, points = outputs[level::3]
            scores = np.sqrt(kind * objectness).ravel()
            keep = np.flatnonzero(scores > self.min_score)
            cell = np.stack(np.divmod(keep, padded.shape[1] // stride)[::-1], axis=1)
            size = np.exp(box[keep, 2:]) * stride
            corner = (cell + box[keep, :2]) * stride - size / 2
            landmarks = (np.tile(cell, 5) + points[keep]) * stride
            found.append(np.c_[corner, size, landmarks, scores[keep]])
        faces = np.vstack(found).astype(np.float32)
        return faces[list(cv2.dnn.NMSBoxes(faces[:, :4].tolist(), faces[:, 14].tolist(), 0, 0.3))]

    def embed(self, bgr: Any, face: Floats) -> Any:
        blob = cv2.dnn.blobFromImage(self.recognizer.alignCrop(bgr, face), swapRB=True)
        return self.sface.run(None, {"data": blob})[0].ravel()


PEERS = {"stock": Stock, "tuned": Tuned}

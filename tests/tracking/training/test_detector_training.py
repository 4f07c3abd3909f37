import numpy as np
import pytest

from tests.samples import backdrop, portrait
from tracking.detection.network import FaceNetwork
from tracking.detection.search import scan
from tracking.frames import Frame
from tracking.training.detector_material import Material, cut_out
from tracking.training.detector_pictures import Painter


@pytest.fixture(scope="module")
def painter():
    frame = Frame.from_bgr(portrait("collins"))
    face = scan(FaceNetwork(), frame, 60, FaceNetwork.sure_score)
    head = cut_out(frame.luma, face.boxes[0], face.landmarks[0], None)
    return Painter(Material({"congress": [head]}, {"scenes": [backdrop()[..., 0].copy()]}), seed=0)


def test_labels_follow_the_faces_through_every_distortion(painter):
    network, errors = FaceNetwork(), []
    for _ in range(30):
        picture, faces = painter.with_faces(127)
        found = network.detect(picture, network.weak_score)
        for first, last, *landmarks in faces:
            distances = np.linalg.norm(found.landmarks - landmarks, axis=2).mean(1)
            errors.append(distances.min(initial=99) / np.sqrt((last - first).prod()))

    assert len(errors) > 60
    assert np.percentile(errors, 70) < 0.08


def test_both_stages_learn(painter, monkeypatch):
    pytest.importorskip("torch", reason="needs the training extra")
    from tracking.training import detector

    monkeypatch.setattr(detector, "MINED_BATCHES", 1)
    monkeypatch.setattr(detector, "PICTURES_PER_STEP", 4)
    monkeypatch.setattr(detector, "VIEWS_PER_STEP", 32)
    trainer = detector.Trainer(painter, seed=0)
    trainer.gather_false_detections()

    losses = np.array([trainer.step(detector.LEARNING_RATE) for _ in range(24)])

    assert (losses[-6:].mean(0) < losses[:6].mean(0)).all()

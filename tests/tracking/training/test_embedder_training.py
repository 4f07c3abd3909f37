import cv2
import numpy as np
import pytest

from tests.samples import portrait
from tracking.identity.embedder import unit
from tracking.identity.network import IdentityNetwork, standardised
from tracking.training.embedder_faces import Spoiler

torch = pytest.importorskip("torch")


def test_the_exported_network_answers_as_the_student_does(tmp_path):
    from tracking.training.embedder_export import export
    from tracking.training.embedder_student import Student

    face = cv2.resize(portrait("hopper")[95:345, 140:390, 1], (112, 112))
    spoiler = Spoiler(np.ones((1, 56, 56), np.float32), np.random.default_rng(0))
    views = spoiler.spoil(np.array([face] * 16)).astype(np.uint8)
    torch.manual_seed(0)
    student, faces = Student().eval(), standardised(views)
    expected = unit(student(torch.from_numpy(faces)).detach().numpy())
    export(student, faces, tmp_path / "embedder.onnx")
    network = IdentityNetwork(path=tmp_path / "embedder.onnx")
    agreement = np.array([network.glance(view) for view in views]) @ expected.T
    assert agreement.diagonal().min() > 0.99
    assert agreement.argmax(axis=1).tolist() == list(range(16))

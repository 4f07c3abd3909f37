import cv2
import numpy as np
import onnx
import pytest

from tests.samples import SHARED, needs_shared, portrait
from tracking.backend import CPU
from tracking.hub import SFACE
from tracking.identity.embedder import unit
from tracking.identity.network import WEIGHTS, IdentityNetwork, reduced
from tracking.identity.sface import SFace
from tracking.networks import open_network

CROPS = np.array(
    [
        cv2.resize(portrait("hopper")[95:345, 140:390], (112, 112), interpolation=cv2.INTER_AREA),
        cv2.resize(portrait("collins")[45:180, 158:293], (112, 112), interpolation=cv2.INTER_AREA),
    ]
)


@needs_shared
def test_the_rewritten_sface_equals_the_published_graph():
    path = SHARED / "models" / SFACE.filename
    model = onnx.load(path)
    del model.graph.input[1:]
    published = open_network(model.SerializeToString(), CPU)
    blobs = [cv2.dnn.blobFromImage(crop, swapRB=True) for crop in CROPS]
    expected = unit(np.array([published.run(None, {"data": blob})[0][0] for blob in blobs]))
    assert SFace(path).embed(CROPS) == pytest.approx(expected, abs=1e-4)


def test_the_built_in_network_sees_the_person_and_not_the_camera():
    network = IdentityNetwork()
    clean = network.embed(CROPS)
    noise = np.random.default_rng(0).normal(0, 3, CROPS.shape)
    blurred = np.array([cv2.GaussianBlur(crop, (0, 0), 1.2) for crop in CROPS])
    similarities = network.embed(np.clip(0.5 * blurred + noise, 0, 255).astype(np.uint8)) @ clean.T
    assert similarities.diagonal().min() > 0.8 and similarities[0, 1] < 0.4
    assert network.embed(CROPS[1:])[0] == pytest.approx(clean[1], abs=1e-5)
    assert network.glance(reduced(CROPS[0])) @ clean[0] > 0.9


def test_the_built_in_network_is_small():
    assert WEIGHTS.stat().st_size < 8e6

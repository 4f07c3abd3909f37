from pathlib import Path

import numpy as np

from tests.samples import backdrop, portrait
from tracking.alignment.face_model import FaceModel, Subspaces
from tracking.engines import load_engine
from tracking.frames import Frame
from tracking.geometry import warps_from_landmarks
from tracking.portraits import find_portraits
from tracking.training.face_model import learn_subspaces


def test_the_shipped_model_has_the_papers_orthonormal_directions():
    model = Subspaces.load()
    assert (len(model.lighting), len(model.identity)) == (9, 66)
    basis = np.vstack([model.lighting, model.identity])
    np.testing.assert_allclose(basis @ basis.T, np.eye(75), atol=1e-3)


def test_training_keeps_light_out_of_the_identity_directions():
    rng = np.random.default_rng(0)
    lights, traits = rng.normal(size=(9, 400)), rng.normal(size=(66, 400))
    portraits = rng.normal(size=(300, 66)) @ traits + 5 * rng.normal(size=(300, 9)) @ lights
    light_means = portraits.mean(axis=0) + rng.normal(size=(64, 9)) @ lights

    model = learn_subspaces(light_means, portraits)

    np.testing.assert_allclose(lights @ model.identity.T, 0, atol=1e-8)
    basis = np.vstack([model.lighting, model.identity])
    np.testing.assert_allclose(traits @ basis.T @ basis, traits, atol=1e-8)


def test_a_face_that_was_never_seen_is_reconstructed_and_a_wall_is_not():
    model, image = FaceModel(Subspaces.load()), portrait("collins")
    landmarks = find_portraits(load_engine("builtin", Path()), image).faces[0].landmarks
    warp, frame = warps_from_landmarks(landmarks), Frame.from_bgr(image)

    pictures = model.pictures(frame, warp)

    def likeness(picture):
        return np.corrcoef(picture.ravel(), pictures.rectified.ravel())[0, 1]

    assert likeness(pictures.reconstruction) > max(0.9, likeness(pictures.lighting))
    speckled = Frame.from_bgr(np.ascontiguousarray(np.tile(backdrop()[::8, ::8], (8, 8, 1))))
    face, wall = model.explains([frame, speckled], np.array([warp, warp]))
    assert face > wall + 0.1

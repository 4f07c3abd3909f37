import numpy as np
import pytest

from tracking.identity.embedder import unit
from tracking.training.calibration import calibrate
from tracking.training.calibration_views import Views


def made_up_views(rng):
    """500 people in two sets, with two pictures each, through two cameras."""
    people, pictures, cameras = np.indices((500, 2, 2)).reshape(3, -1)
    faces, noise = (unit(rng.standard_normal((n, 128))) for n in (500, len(people)))
    vectors = unit(faces[people] + 0.7 * noise + 0.4 * np.eye(128)[0]).astype(np.float32)
    qualities, sets = rng.uniform(0.4, 1, len(people)), np.where(people < 480, "lfw", "london")
    return Views(vectors, qualities, people, 2 * people + pictures, cameras, sets)


def test_the_fit_predicts_how_often_new_strangers_reach_a_likeness():
    rng = np.random.default_rng(0)
    calibration, fresh = calibrate(made_up_views(rng), (1e-3, 1e-3)), made_up_views(rng)
    assert calibration.common[0] > 0.95
    similarities = calibration.personal(fresh.vectors) @ fresh.vectors.T
    strangers = similarities[fresh.people[:, None] != fresh.people]
    for share in (1e-2, 1e-3, 1e-4):
        rarity = calibration.rarity(np.quantile(strangers, 1 - share), 0.8)
        assert rarity == pytest.approx(-np.log(share), abs=0.7)

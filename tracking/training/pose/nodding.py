"""Lending the sitters' nods to the many people who only ever look level.

Without this, the regression learns that a face that it does not know has a pitch near zero.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from tracking.arrays import Floats
from tracking.pose.estimator import parity
from tracking.training.pose.regression import COMPONENTS, Examples

SHARE = 0.7
SPREAD, STEEPEST = 20, 40
_SPACING = 22.5
_KNOTS = np.mgrid[-90:91:_SPACING, -45:46:_SPACING].reshape(2, -1).T


def with_lent_nods(examples: Examples, random: np.random.Generator) -> Examples:
    """Each chosen pair moves in the eigenspace as one sitter's face does between two pitches."""
    places, angles = examples.places.copy(), examples.angles.copy()
    is_sitter = examples.sittings != ""
    sitters = np.unique(examples.people[is_sitter])
    lenders = random.choice(sitters, len(places))
    borrows = ~is_sitter & (random.random(len(places)) < SHARE)
    for sitter in sitters:
        chosen = borrows & (lenders == sitter)
        before = angles[chosen]
        nods = random.normal(0, SPREAD, (len(before), 1))
        angles[chosen, :, 1] = (before[..., 1] + nods).clip(-STEEPEST, STEEPEST)
        manifold = _manifold(examples[examples.people == sitter])
        places[chosen] += (_nearness(angles[chosen]) - _nearness(before)) @ manifold
    return replace(examples, places=places, angles=angles)


def _manifold(sitter: Examples) -> Floats:
    """The matrix that takes `_nearness` of a pose to the sitter's place in that pose."""
    places, angles = sitter.places[:, 0], sitter.angles[:, 0]
    terms = _nearness(np.vstack([angles, angles * (-1, 1)]))
    both = np.vstack([places, places * parity(COMPONENTS)])
    return np.linalg.solve(terms.T @ terms + 0.1 * np.eye(len(_KNOTS)), terms.T @ both)


def _nearness(angles: Floats) -> Floats:
    squares = ((angles[..., None, :] - _KNOTS) ** 2).sum(-1)
    return np.asarray(softmax(-squares / (2 * _SPACING**2), -1))

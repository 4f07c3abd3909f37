"""Angles for portraits and press photos, which bring the many people that the studios lack."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from tracking.arrays import Floats
from tracking.pose.estimator import PoseEstimator
from tracking.training.pose.heads import MAX_PITCH, Head
from tracking.training.pose.views import plain_view


def angles_by_appearance(estimator: PoseEstimator, heads: Sequence[Head]) -> Floats:
    views = np.array([plain_view(head) for head in heads], np.float32)
    return np.concatenate([estimator.angles(part) for part in np.array_split(views, 64)])


def angles_by_landmarks(known: Sequence[Head], heads: Sequence[Head]) -> Floats:
    """Ridge regression on radial functions of the five landmarks.

    It is the less exact of the two judges, but YuNet's landmarks mean the same outside a studio.
    """
    known = [head for head in known if head.angles and abs(head.angles[1]) < MAX_PITCH]
    landmarks = np.array([head.landmarks for head in known])
    mirrored = landmarks[:, [1, 0, 2, 4, 3]] * (-1, 1)
    shapes = np.concatenate([landmarks, mirrored]).reshape(-1, 10)
    angles = np.array([head.angles for head in known])

    def expanded(points: Floats) -> Floats:
        return np.hstack([np.exp(-2 * cdist(points, shapes[::8], "sqeuclidean")), 3 * points])

    terms = expanded(shapes)
    weights = np.linalg.solve(
        terms.T @ terms + 0.3 * np.eye(terms.shape[1]),
        terms.T @ np.concatenate([angles, angles * (-1, 1)]),
    )
    return expanded(np.array([head.landmarks.ravel() for head in heads])) @ weights

import numpy as np

from tracking.motion.clusters import match, share_out
from tracking.motion.temporal import Edges


def test_tracks_pick_the_nearest_cluster_and_clusters_the_oldest_track():
    distances = np.array([[0.5, 0.9], [0.1, 0.8], [0.7, 0.2], [np.inf, np.inf]])

    assert match(distances) == ([0, 0, 1, None], {0: 0, 1: 2})


def test_flow_decides_between_tracks_in_the_same_place():
    edges = Edges(np.full((2, 2), 20.0), np.array([[-5.0, 0], [5, 0]]))
    extents = np.array([[19.0, 20, 10, 30], [21, 20, 10, 30]])

    assert share_out(edges, extents, np.array([[20.0, 0], [-20, 0]])).tolist() == [1, 0]

"""Grouping moving edges into clusters, and matching those to tracks.

An *extent* is a box given by its centre and its sides: x, y, width, height.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.arrays import Floats
from tracking.motion.temporal import Edges

Labels = NDArray[np.intp]

# Plain clothes leave gaps between the moving edges, and wider ones on people who are near.
CELLS_PER_HEAD = 3.5
SMALLEST_CELL, LARGEST_CELL = 2, 5
GAPS_BRIDGED = np.ones((2, 2), np.uint8)
MIN_EDGES = 6
SPREADS_TO_SIDE = 2.0
HEAD_BAND = 0.2
# What flow against a track's direction costs an edge, in squared half-sides of distance.
OPPOSED_FLOW_COST = 1.5
STANDSTILL_SPEED = 3.0


@dataclass(frozen=True, slots=True)
class Clusters:
    """Each cluster's label, extent, velocity, and the x of its topmost edges."""

    labels: Labels
    extents: Floats
    velocities: Floats
    crowns: Floats


def connect(edges: Edges, head_size: float) -> tuple[Labels, Floats]:
    """Edges that near neighbours link get one label. Also each label's extent, to within a cell."""
    cell = min(max(head_size / CELLS_PER_HEAD, SMALLEST_CELL), LARGEST_CELL)
    columns, rows = (edges.points.T * (1 / cell)).astype(np.intp)
    cells = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    cells[rows, columns] = 1
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(cells, GAPS_BRIDGED))
    extents = stats[1:, :4] * float(cell)
    extents[:, :2] += extents[:, 2:] / 2
    return np.asarray(labels[rows, columns], np.intp) - 1, extents


def share_out(edges: Edges, extents: Floats, velocities: Floats) -> Labels:
    """For each edge, the track that explains it best by position and by flow."""
    x, y = edges.points.T
    halves = extents[:, 2:] / 2
    across, down = (x - extents[:, :1]) / halves[:, :1], (y - extents[:, 1:2]) / halves[:, 1:]
    agreement = _directions(velocities) @ _directions(3 * edges.flow).T
    # As in a Gaussian's density, a large track claims each of its points less strongly.
    costs = across**2 + down**2 + 0.7 * np.log(halves[:, :1] * halves[:, 1:])
    return np.asarray(np.argmin(costs - OPPOSED_FLOW_COST * agreement, axis=0))


def _directions(velocities: Floats) -> Floats:
    """Unit vectors, which shrink to nothing at a standstill."""
    speeds = np.hypot(velocities[:, :1], velocities[:, 1:])
    return np.asarray(velocities / (speeds + STANDSTILL_SPEED))


def describe(edges: Edges, labels: Labels) -> Clusters:
    """The paper's mean and variance, with the box cut back to where the edges end."""
    order = np.argsort(labels.astype(np.uint16), kind="stable")
    counts = np.bincount(labels)
    present = np.flatnonzero(counts)
    counts = counts[present]
    starts = np.cumsum(counts) - counts
    points, flow = edges.points.take(order, 0).T, edges.flow.take(order, 0).T
    squared_flow = flow * flow
    # Normal flow is the velocity's part along the edge's normal, so divide by the normals' share.
    normals = squared_flow / (squared_flow[0] + squared_flow[1] + 1e-6)
    terms = np.concatenate([points, points * points, flow, normals])
    means = np.add.reduceat(terms, starts, axis=1) / counts
    reach = SPREADS_TO_SIDE * np.sqrt(np.maximum(means[2:4] - means[:2] ** 2, 0))
    low = np.maximum(np.minimum.reduceat(points, starts, axis=1), means[:2] - reach) - 0.5
    high = np.minimum(np.maximum.reduceat(points, starts, axis=1), means[:2] + reach) + 0.5
    on_top = points[1] <= np.repeat(low[1] + HEAD_BAND * (high[1] - low[1]) + 1, counts)
    top_counts = np.add.reduceat(on_top, starts, dtype=np.intp)
    crowns = np.add.reduceat(points[0] * on_top, starts) / np.maximum(top_counts, 1)
    extents = np.concatenate([(low + high) / 2, high - low]).T
    large = counts >= MIN_EDGES
    velocities = (means[4:6] / (means[6:] + 0.05)).T
    return Clusters(present[large], extents[large], velocities[large], crowns[large])


def separations(first: Floats, second: Floats) -> Floats:
    """Distances between extents (n, m), in units at which 1 means that the boxes just touch."""
    offsets = np.abs(first[:, None, :2] - second[:, :2]) / (first[:, None, 2:] + second[:, 2:])
    return np.asarray(2 * np.maximum(offsets[..., 0], offsets[..., 1]))


def stands_apart(piece: list[float], main: list[float]) -> bool:
    """Whether a cluster is a person beside `main`, and not a limb or one side of an outline."""
    (x, y, width, height), (main_x, main_y, main_width, main_height) = piece, main
    gap = max(
        abs(x - main_x) - (width + main_width) / 2, abs(y - main_y) - (height + main_height) / 2
    )
    whole = width * height > 0.2 * main_width * main_height and width > 0.25 * height
    return whole and gap > 0.3 * min(width, main_width)


def match(distances: Floats) -> tuple[list[int | None], dict[int, int]]:
    """Time-symmetric matching, with tracks as the rows, oldest first, and clusters as the columns.

    Forward, each track picks its nearest cluster. In reverse, each cluster picks the oldest track
    that picked it. Returns each track's pick, and each picked cluster's track. An infinite
    distance rules a pair out.
    """
    nearest = zip(distances.argmin(1).tolist(), distances.min(1).tolist(), strict=True)
    forward = [cluster if distance < np.inf else None for cluster, distance in nearest]
    reverse: dict[int, int] = {}
    for track, cluster in enumerate(forward):
        if cluster is not None:
            reverse.setdefault(cluster, track)
    return forward, reverse

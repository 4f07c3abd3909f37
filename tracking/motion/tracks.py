"""The life of a body's track: birth, confirmation, crossing, merging and expiry.

Lengths are in pixels of the reduced picture, and boxes are extents (see `clusters`).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tracking.arrays import Floats
from tracking.motion.clusters import (
    Clusters,
    Labels,
    connect,
    describe,
    match,
    separations,
    share_out,
    stands_apart,
)
from tracking.motion.kalman import Kalman
from tracking.motion.temporal import Edges

# The paper's 4 frames to confirm and 10 to persist, at its 5 Hz. Confirmation outlasts the
# temporal filter's answer to any single event, such as a lamp that comes on.
CONFIRM_SECONDS = 0.6
PERSIST_SECONDS = 2.0
UNCONFIRMED_PERSIST_SECONDS = 0.25
MERGE_SECONDS = 1.0
COAST_SECONDS = 1.0
HEAD_MEMORY_SECONDS = 1.0
FACE_MEMORY_SECONDS = 0.5
MOST_TRACKS = 32
# For x, y, width and height, in units of the body's size.
AGILITY = np.array([0.8, 0.4, 0.4, 0.4]) ** 2
CLUSTER_VARIANCE = np.array([0.06, 0.08, 0.1, 0.1]) ** 2
START_SPEED_VARIANCE = np.array([2.0, 1.0, 0.3, 0.3]) ** 2
FLOW_VARIANCE = np.array([4.0, 4.0, np.inf, np.inf]) ** 2
SMALLEST_SIDES = np.array([-np.inf, -np.inf, 2, 2])
MERGE_SEPARATION = 0.6

Extent = tuple[float, float, float, float]


@dataclass(slots=True)
class Track:
    number: int
    born: float
    moved: float
    head: complex
    """The head's centre, measured from the body's."""
    head_size: float
    confirmed: bool = False
    faces: list[int] = field(default_factory=list)
    face_seen: float = -math.inf
    face_place: complex = 0j
    parted: float = -math.inf
    """When someone last stepped out of this body's cluster."""
    joined_since: float = math.inf
    two_heads_since: float = math.inf

    def lives(self, time: float) -> bool:
        patience = PERSIST_SECONDS if self.confirmed else UNCONFIRMED_PERSIST_SECONDS
        merged = time - self.joined_since >= MERGE_SECONDS
        return time - max(self.moved, self.face_seen) <= patience and not merged

    def has_face(self, time: float) -> bool:
        return time - self.face_seen < FACE_MEMORY_SECONDS


class Tracks:
    """All tracks, oldest first, with one row of the Kalman filter each."""

    def __init__(self, numbers: Iterator[int], time: float) -> None:
        self.all: list[Track] = []
        self.filter = _started(np.zeros((0, 4)))
        self.time = time
        self._numbers = numbers

    def extents(self, time: float) -> Floats:
        return np.asarray(np.maximum(self.filter.ahead(time - self.time), SMALLEST_SIDES))

    def advance(self, time: float, edges: Edges) -> None:
        seconds, self.time = time - self.time, time
        if self.all:
            slowing = math.exp(-seconds / COAST_SECONDS)
            # A shape does not go on growing, and a body that is not seen does not walk for ever.
            kept = [1 if time - each.moved < 1.5 * seconds else slowing for each in self.all]
            kept_speed = np.array([[share, share, slowing**4, slowing**4] for share in kept])
            agility = AGILITY * _areas(self.extents(time))
            self.filter = self.filter.predicted(seconds, agility, kept_speed)
        if len(edges):
            self._observe(edges, seconds)
        living = [track.lives(time) for track in self.all]
        if not all(living):
            self.all = [track for track in self.all if track.lives(time)]
            self.filter = self.filter[np.array(living)]

    def _observe(self, edges: Edges, seconds: float) -> None:
        labels, extents = connect(edges, max((each.head_size for each in self.all), default=0))
        count = len(self.all)
        clusters = describe(edges, self._owners(edges, labels, extents) if count else labels)
        if count:
            self._measure(clusters, edges.age, seconds)
        for index in np.flatnonzero(clusters.labels >= count)[: max(MOST_TRACKS - count, 0)]:
            extent = clusters.extents[index]
            self.add(extent, *_guess_head(extent.tolist(), float(clusters.crowns[index])))

    def _owners(self, edges: Edges, labels: Labels, clusters: Floats) -> Labels:
        """New labels for the edges: a track's index, or a higher number for what no track owns."""
        expected = self.extents(self.time - edges.age)
        expected[:, 2:] += 2 * np.sqrt(self.filter.position_variance[:, :2])
        apart = separations(expected, clusters)
        # Of two clusters that a track touches, the one of its own size is the nearer.
        unlike = np.abs(np.log(_areas(expected) / _areas(clusters).T))
        forward, reverse = match(np.where(apart < 1, apart + 0.3 * unlike, np.inf))
        owners = np.arange(len(clusters)) + len(self.all)
        pieces = clusters.tolist()
        closest = zip(apart.argmin(0).tolist(), apart.min(0).tolist(), strict=True)
        for cluster, (nearest, separation) in enumerate(closest):
            if cluster in reverse:
                owners[cluster] = reverse[cluster]
            elif separation < 1:
                main = forward[nearest]
                if main is None or not stands_apart(pieces[cluster], pieces[main]):
                    owners[cluster] = nearest
                else:
                    self.all[nearest].parted = self.time
        owned = owners[labels]
        rivals: dict[int, list[int]] = {}
        for index, (track, picked) in enumerate(zip(self.all, forward, strict=True)):
            if picked is not None and track.confirmed:
                rivals.setdefault(picked, []).append(index)
        joined = set()
        for cluster, indices in rivals.items():
            if len(indices) > 1:
                inside = np.flatnonzero(labels == cluster)
                shared = Edges(edges.points.take(inside, 0), edges.flow.take(inside, 0))
                velocities, claims = self.filter.velocity[indices, :2], expected[indices]
                for claim, index in zip(claims, indices, strict=True):
                    # In a group, a known face tells best where its body is.
                    if (track := self.all[index]).has_face(self.time):
                        claim[0] += track.head.real
                        claim[2] = min(claim[2], 3 * track.head_size)
                owned[inside] = np.take(indices, share_out(shared, claims, velocities))
                joined |= self._moving_as_one(indices, expected[indices].tolist())
        for index, track in enumerate(self.all):
            track.joined_since = min(track.joined_since, self.time) if index in joined else math.inf
        return owned

    def _moving_as_one(self, indices: list[int], extents: list[Extent]) -> set[int]:
        """The tracks, among those that share a cluster, that only repeat another."""
        velocities = [complex(*row) for row in self.filter.velocity[indices, :2].tolist()]
        repeats = set()
        for second, (x, y, width, height) in enumerate(extents):
            for first, (x0, y0, width0, height0) in enumerate(extents[:second]):
                above = 2 * abs(x - x0) < MERGE_SEPARATION * (width + width0)
                touching = 2 * abs(y - y0) < 1.1 * (height + height0)
                if (
                    above
                    and touching
                    and abs(velocities[first] - velocities[second]) < width + width0
                ):
                    pair = indices[second], indices[first]
                    repeats.update([i for i in pair if not self.all[i].has_face(self.time)][:1])
        return repeats

    def _measure(self, clusters: Clusters, age: float, seconds: float) -> None:
        expected = self.extents(self.time - age)
        count = int(np.searchsorted(clusters.labels, len(self.all)))
        seen = clusters.labels[:count]
        measured, flow = expected.copy(), np.zeros_like(expected)
        measured[seen], flow[seen, :2] = clusters.extents[:count], clusters.velocities[:count]
        unseen = np.full((len(expected), 1), np.inf)
        unseen[seen] = 0
        # When only a hand moves, its cluster says little about the body. When two people
        # part, it says it all.
        missing = np.maximum(expected - measured, 0)[:, [2, 3, 2, 3]]
        missing[[self.time - track.parted < CONFIRM_SECONDS for track in self.all]] = 0
        variance = CLUSTER_VARIANCE * _areas(expected) + missing**2 + unseen
        self.filter = self.filter.corrected(measured, variance, age)
        # Normal flow underrates all but slow motion.
        flow_variance = FLOW_VARIANCE + 4 * (self.filter.velocity**2 + flow**2) + unseen
        self.filter = self.filter.corrected_velocity(flow, flow_variance)
        extents, share = (
            self.extents(self.time - age).tolist(),
            min(seconds / HEAD_MEMORY_SECONDS, 1),
        )
        for index, crown in zip(seen.tolist(), clusters.crowns.tolist(), strict=False):
            track = self.all[index]
            track.moved = self.time
            track.confirmed |= self.time - track.born > CONFIRM_SECONDS - 0.01
            if not track.has_face(self.time):
                head, size = _guess_head(extents[index], crown)
                pull = share if track.face_seen > -math.inf else 0.5
                track.head += pull * (head - track.head)
                track.head_size += pull * (size - track.head_size)

    def add(self, extent: Floats, head: complex, head_size: float) -> Track:
        self.all.append(Track(next(self._numbers), self.time, self.time, head, head_size))
        self.filter = Kalman.joined([self.filter, _started(extent[None])])
        return self.all[-1]


def _areas(extents: Floats) -> Floats:
    return extents[:, 2:3] * extents[:, 3:]


def _started(extents: Floats) -> Kalman:
    areas = _areas(extents)
    return Kalman.started(extents, 4 * CLUSTER_VARIANCE * areas, START_SPEED_VARIANCE * areas)


def _guess_head(extent: Extent, crown: float) -> tuple[complex, float]:
    """The head is under the topmost edges, and half as wide as the shoulders."""
    x, _, width, height = extent
    size = min(0.5 * width, 0.45 * height)
    room = (width - size) / 2
    return complex(min(max(crown - x, -room), room), (size - height) / 2), size

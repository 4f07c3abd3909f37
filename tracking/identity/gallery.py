"""The enrolled people's vectors."""

from collections.abc import Mapping, Sequence

import numpy as np

from tracking.arrays import Floats


class Gallery:
    """Immutable: a change makes a new one."""

    def __init__(
        self, stamp: str, person_ids: Sequence[int], vectors: Floats, names: Mapping[int, str]
    ) -> None:
        """One id and one unit vector for each photo. `stamp` is the engine's that made them."""
        self.stamp = stamp
        self.person_ids = np.asarray(person_ids, np.int64)
        self.vectors = vectors
        self.names = names

    @classmethod
    def empty(cls, stamp: str) -> "Gallery":
        return cls(stamp, [], np.zeros((0, 0), np.float32), {})

    def __len__(self) -> int:
        return len(self.names)

"""The enrolled people's vectors, and how well each person matches a face."""

from collections.abc import Mapping, Sequence

import numpy as np

from tracking.arrays import Floats
from tracking.backend import CPU, Backend
from tracking.identity.embedder import unit

SHORTLIST = 8
# A stranger gets one more chance with each photo; at this discount they add next to nothing.
SINGLE_PHOTO_DISCOUNT = 0.82


class Gallery:
    """Immutable: a change makes a new one."""

    def __init__(
        self,
        stamp: str,
        person_ids: Sequence[int],
        vectors: Floats,
        names: Mapping[int, str],
        backend: Backend = CPU,
    ) -> None:
        """One id and one unit vector for each photo. `stamp` is the engine's that made them."""
        self.stamp = stamp
        self.person_ids = np.asarray(person_ids, np.int64)
        self.vectors = vectors
        self.names = names
        self._backend = backend
        self._by_person = np.argsort(self.person_ids, kind="stable")
        self.people, starts = np.unique(self.person_ids[self._by_person], return_index=True)
        """Each person's id once, in the order of `similarities`."""
        self._bounds = np.append(starts, len(self.person_ids))
        self._means = backend.upload(unit(np.add.reduceat(vectors[self._by_person], starts)))

    @classmethod
    def empty(cls, stamp: str) -> "Gallery":
        return cls(stamp, [], np.zeros((0, 0), np.float32), {})

    def __len__(self) -> int:
        return len(self.people)

    def similarities(self, vector: Floats) -> Floats:
        """A cosine for each person: with the mean of their photos, or one that fits far better.

        The mean is the steadier likeness. A single photo wins when it alone shows today's look.
        Only the leading people's photos are read, so the cost does not grow with photos a person.
        """
        backend = self._backend
        scores = backend.download(self._means @ backend.upload(vector))
        if len(self.person_ids) > len(self):
            for person in np.argpartition(-scores, min(SHORTLIST, len(self) - 1))[:SHORTLIST]:
                photos = self._by_person[self._bounds[person] : self._bounds[person + 1]]
                best = SINGLE_PHOTO_DISCOUNT * (self.vectors[photos] @ vector).max()
                scores[person] = max(scores[person], best)
        return scores

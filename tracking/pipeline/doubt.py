"""An open question about who a track shows."""

import math
from dataclasses import dataclass
from enum import Enum

from tracking.arrays import Image


class Break(Enum):
    """What put the name in doubt. The value is the log odds that the person is still the same."""

    DRIFT = 4.0
    JUMP = 1.5
    CUT = 0.0


@dataclass
class Doubt:
    cause: Break
    since: float
    """The first break that is not cleared up. The frames before it show the known person."""
    latest: float
    """The last break. The frames from it on show one person, whoever that is."""
    thumbnail: Image | None = None
    tries: int = 0
    next_try: float = -math.inf

    @property
    def disputed(self) -> bool:
        """Whether only the embedder can clear it."""
        return self.tries > 0 or self.cause is Break.CUT

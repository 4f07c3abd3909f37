"""Names for the kinds of array that the library passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[np.uint8]
"""Grey (h, w) or BGR (h, w, 3), in host memory."""

Floats: TypeAlias = NDArray[np.floating[Any]]
"""Numbers in host memory."""

Array: TypeAlias = Any
"""An array on a backend's device. The array API standard has no static type."""

"""Names for the array types. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
"""uint8 RGB, `[..., height, width, 3]`. Typed loosely, because OpenCV's stubs are."""
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

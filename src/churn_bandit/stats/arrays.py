"""Names for the kinds of array, and their layout."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Keys = NDArray[np.uint64]  # hashed ids


def column_major(matrix: Floats) -> Floats:
    """Trees read a matrix that is stored by column three times as fast."""
    return np.asfortranarray(matrix)

"""Array types and helpers shared by every layer."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MAX_SEED = 2**32 - 1  # the largest that every NumPy generator accepts

_Scalar = TypeVar("_Scalar", bound=np.generic)


def read_only(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """Make `array` read-only and return it, so that it can be cached and shared safely."""
    array.flags.writeable = False
    return array


def blocks(count: int, size: int) -> list[slice]:
    """Return consecutive slices that cover `count` items, with `size` items (at least 1) each."""
    size = max(1, size)
    return [slice(start, start + size) for start in range(0, count, size)]

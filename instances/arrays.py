"""Names for the array types used throughout, and helpers for ragged lists of links."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Bools = NDArray[np.bool_]
Offsets = NDArray[np.int64]
Indices = NDArray[np.integer]
Bits = NDArray[np.uint64]


def frozen[Array: NDArray[Any]](array: Array) -> Array:
    """Makes the array read-only, and returns it."""
    array.flags.writeable = False
    return array


def packed(rows: Sequence[Ints]) -> tuple[Offsets, Ints]:
    """Ragged rows as `(starts, members)`: row `i` is `members[starts[i]:starts[i + 1]]`."""
    starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int64, len(rows) + 1)
    return starts, np.concatenate([np.empty(0, np.int32), *rows], dtype=np.int32)

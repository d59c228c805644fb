"""Random integers that are the same in every numpy version and on every CPU."""

import hashlib

import numpy as np


class Draws:
    """A stream of integers named by a label. It uses only the raw output of PCG64, which is fixed."""

    def __init__(self, label: str) -> None:
        self._bits = np.random.PCG64(int.from_bytes(hashlib.sha256(label.encode()).digest()))

    def below(self, limit: int) -> int:
        """An integer from 0 to `limit - 1`."""
        return (int(self._bits.random_raw()) * limit) >> 64

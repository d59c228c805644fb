"""Rows of bits, in which link `k` of a list is bit `k % 64` of word `k // 64`."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from suite.instances.arrays import Bits, Bools

lowest_bit: Any = trailing_zeros
"""In a kernel, the place of a word's lowest set bit."""


def to_bits(marks: Bools) -> Bits:
    """Packs the last axis."""
    octets = np.zeros((*marks.shape[:-1], 8 * (marks.shape[-1] // 64 + 1)), np.uint8)
    octets[..., : -(-marks.shape[-1] // 8)] = np.packbits(marks, axis=-1, bitorder="little")
    return octets.view("<u8")


def from_bits(bits: Bits, count: int) -> Bools:
    """The first `count` bits of the last axis."""
    return np.unpackbits(bits.view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)

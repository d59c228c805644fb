"""Two operations on words of 64 bits that take a processor one instruction, but that no loop compiles to.

Each is a plain function, which says what it does, and an overload that kernels get in its place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


def lowest(word: np.uint64) -> int:
    """The place of the lowest bit that is set."""
    return (int(word) & -int(word)).bit_length() - 1


def exceeding(values: Bytes, limits: Bytes, start: int, limits_start: int) -> np.uint64:
    """A bit for each of 64 values from `start` on, which is set if the value is above its limit."""
    above = values[start : start + 64] > limits[limits_start : limits_start + 64]
    return np.packbits(above, bitorder="little").view("<u8")[0]


@overload(lowest)
def _compiled_lowest(word):  # type: ignore[no-untyped-def]
    return lambda word: np.int64(trailing_zeros(word))


@overload(exceeding)
def _compiled_exceeding(values, limits, start, limits_start):  # type: ignore[no-untyped-def]
    return lambda values, limits, start, limits_start: _compare(values, limits, start, limits_start)


@intrinsic
def _compare(_: Any, values: Any, limits: Any, start: Any, limits_start: Any) -> tuple[Any, Callable]:
    """A comparison of two vectors of bytes. LLVM splits it up for a processor with narrower registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = []
        for side in range(2):
            array = context.make_array(signature.args[side])(context, builder, arguments[side])
            first = builder.gep(array.data, [arguments[side + 2]])
            pointer = builder.bitcast(first, ir.VectorType(ir.IntType(8), 64).as_pointer())
            vectors.append(builder.load(pointer, align=1))
        return builder.bitcast(builder.icmp_unsigned(">", *vectors), ir.IntType(64))

    return types.uint64(values, limits, types.int64, types.int64), generate

"""Kernels on a conflict graph held as a bit matrix, which shrink and tighten the exact search."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from suite.instances.arrays import Bools, Floats, Ints, Offsets

Bits = NDArray[np.uint64]
_ONE = np.uint64(1)


@njit(cache=True)
def needed_links(indptr: Offsets, indices: Ints, weights: Floats) -> Bools:
    """Links among which there is a heaviest set.

    A link is dropped if a neighbour can always take its place: the neighbour outweighs it together with
    all the further links that the neighbour would evict.
    """
    rows = _bit_matrix(indptr, indices)
    needed = np.ones(len(weights), np.bool_)
    alive = np.full(rows.shape[1], ~np.uint64(0))
    dropped = True
    while dropped:
        dropped = False
        for link in range(len(weights)):
            if not needed[link]:
                continue
            for rival in indices[indptr[link] : indptr[link + 1]]:
                room = weights[rival] - weights[link]
                if room < 0 or not needed[rival]:
                    continue
                for word in range(len(alive)):
                    evicted = rows[rival, word] & ~rows[link, word] & alive[word]
                    while evicted and room >= 0:
                        room -= weights[64 * word + _lowest(evicted)]
                        evicted &= evicted - _ONE
                if room >= 0:
                    needed[link], dropped = False, True
                    alive[link >> 6] &= ~(_ONE << np.uint64(link & 63))
                    break
    return needed


@njit(cache=True)
def clique_cover(indptr: Offsets, indices: Ints) -> tuple[Offsets, Ints]:
    """Maximal cliques, as `(starts, members)`, such that each conflict is within one of them."""
    rows = _bit_matrix(indptr, indices)
    for link in range(len(rows)):
        rows[link, link >> 6] ^= _ONE << np.uint64(link & 63)
    uncovered = rows.copy()
    starts, members = [0], [0][:0]
    for seed in range(len(rows)):
        while uncovered[seed].any():
            fits, wanted, clique = rows[seed].copy(), uncovered[seed].copy(), np.zeros_like(rows[0])
            link = seed
            while link >= 0:
                members.append(link)
                clique[link >> 6] |= _ONE << np.uint64(link & 63)
                fits &= rows[link]
                link = _roomiest(rows, fits, wanted)
                if link < 0:
                    link = _roomiest(rows, fits, fits)
            for link in members[starts[-1] :]:
                uncovered[link] &= ~clique
            starts.append(len(members))
    return np.array(starts), np.array(members).astype(np.int32)


@njit(cache=True)
def _roomiest(rows: Bits, fits: Bits, wanted: Bits) -> int:
    """The wanted link that fits and rules out the fewest others that do, or -1."""
    best, most = -1, -1
    for word in range(len(fits)):
        left = fits[word] & wanted[word]
        while left:
            link = 64 * word + _lowest(left)
            left &= left - _ONE
            kept = 0
            for k in range(len(fits)):
                kept += _count(rows[link, k] & fits[k])
            if kept > most:
                best, most = link, kept
    return best


@njit(cache=True)
def _bit_matrix(indptr: Offsets, indices: Ints) -> Bits:
    """A row per link, with the bits of the link itself and of its neighbours."""
    size = len(indptr) - 1
    rows = np.zeros((size, size // 64 + 1), np.uint64)
    for link in range(size):
        rows[link, link >> 6] |= _ONE << np.uint64(link & 63)
        for other in indices[indptr[link] : indptr[link + 1]]:
            rows[link, other >> 6] |= _ONE << np.uint64(other & 63)
    return rows


@njit(cache=True)
def _count(word: np.uint64) -> int:
    """The number of set bits; the compiler turns this loop into one instruction."""
    count = 0
    while word:
        word &= word - _ONE
        count += 1
    return count


@njit(cache=True)
def _lowest(word: np.uint64) -> int:
    return _count(~word & (word - _ONE))

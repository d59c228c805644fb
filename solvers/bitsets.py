"""Kernels on a conflict graph whose rows are held as bits.

They share a file because numba's cache misses a change to a kernel that is called from another file.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from suite.instances.arrays import Bools, Floats, Ints, Offsets

Bits = NDArray[np.uint64]
_ONE = np.uint64(1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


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
def russian_dolls(
    indptr: Offsets, indices: Ints, weights: Floats, table_size: int, most_steps: int
) -> tuple[Ints, float, int]:
    """A heaviest set, its weight, and the steps taken. The weight is infinite if the steps run out.

    It solves the last link, the last two, and so on, and each answer bounds the searches after it.
    A table keeps a bound for each set of candidates met. That pays if conflicting
    links are close in the order, since many choices then leave the same candidates.
    """
    rows = _bit_matrix(indptr, indices)
    size, words = rows.shape
    dolls = np.zeros(size + 1)  # the weight of a heaviest set among the links from each one on
    keys, bounds = np.zeros((table_size, words), np.uint64), np.zeros(table_size)
    # A frame's first candidate is taken, then left out. `taken` is the bound that taking it gave.
    candidates, firsts = np.zeros((size + 2, words), np.uint64), np.zeros(size + 2, np.int64)
    chosen, taken, slots = np.zeros(size + 2), np.zeros(size + 2), np.zeros(size + 2, np.int64)
    best, best_weight, steps = np.empty(0, np.int64), 0.0, 0
    for doll in range(size - 1, -1, -1):
        candidates[0, doll >> 6] |= _ONE << np.uint64(doll & 63)
        dolls[doll], depth = np.inf, 0
        while depth >= 0:
            steps += 1
            if steps > most_steps:
                return best.astype(np.int32), np.inf, steps
            first, code = size, _ONE
            for word in range(words - 1, -1, -1):
                if candidates[depth, word]:
                    first = 64 * word + _lowest(candidates[depth, word])
                code = (code ^ candidates[depth, word]) * _MIXER
                code ^= code >> np.uint64(29)
            if first == size and chosen[depth] > best_weight:
                best, best_weight = firsts[:depth][taken[:depth] < 0], chosen[depth]
            bound, slot = dolls[first], np.int64(code) & (table_size - 1)
            if chosen[depth] + bound > best_weight:
                same = True
                for word in range(words):
                    same &= keys[slot, word] == candidates[depth, word]
                bound = bounds[slot] if same else bound
            if chosen[depth] + bound > best_weight:
                firsts[depth], slots[depth], taken[depth] = first, slot, -1.0
                for word in range(words):
                    candidates[depth + 1, word] = candidates[depth, word] & ~rows[first, word]
                chosen[depth + 1] = chosen[depth] + weights[first]
                depth += 1
                continue
            depth -= 1
            while depth >= 0 and taken[depth] >= 0:
                bound = max(bound, taken[depth])
                bounds[slots[depth]] = bound
                for word in range(words):
                    keys[slots[depth], word] = candidates[depth, word]
                depth -= 1
            if depth >= 0:
                taken[depth] = weights[firsts[depth]] + bound
                for word in range(words):
                    candidates[depth + 1, word] = candidates[depth, word]
                candidates[depth + 1, firsts[depth] >> 6] ^= _ONE << np.uint64(firsts[depth] & 63)
                chosen[depth + 1] = chosen[depth]
                depth += 1
        dolls[doll] = best_weight
    return best.astype(np.int32), best_weight, steps


@njit(cache=True)
def word_rows(indptr: Offsets, indices: Ints) -> tuple[Offsets, Ints, Bits]:
    """Each link's neighbours as `(starts, places, words)`: the words of its row that are not zero."""
    row = np.zeros(len(indptr) // 64 + 1, np.uint64)
    starts = np.zeros(len(indptr), np.int64)
    room = np.minimum(np.diff(indptr), len(row)).sum() + 1  # what is never written takes no memory
    places, words = np.empty(room, np.uint32), np.empty(room, np.uint64)
    count = 0
    for link in range(len(indptr) - 1):
        for other in indices[indptr[link] : indptr[link + 1]]:
            place = np.uint32(other >> 6)
            places[count] = place
            count += row[place] == 0
            row[place] |= _ONE << np.uint64(other & 63)
        for k in range(starts[link], count):
            words[k], row[places[k]] = row[places[k]], 0
        starts[link + 1] = count
    return starts, places[:count], words[:count]


@njit(cache=True)
def maximal_cliques(
    first: Offsets, places: Ints, words: Bits, starts: Offsets, members: Ints
) -> tuple[Offsets, Ints]:
    """Each clique made maximal. The links that conflict with most of the others which fit come first."""
    new_starts, new_members = [0], [0][:0]
    fits, scratch = np.zeros(len(first) // 64 + 1, np.uint64), np.zeros(len(first) // 64 + 1, np.uint64)
    for clique in range(len(starts) - 1):
        seed = members[starts[clique]]
        region = places[first[seed] : first[seed + 1]]
        for k in range(first[seed], first[seed + 1]):
            fits[places[k]] = words[k]
        for link in members[starts[clique] : starts[clique + 1]]:
            new_members.append(link)
            _narrow(first, places, words, link, fits, region, scratch)
        fitting, crowds = [0][:0], [0.0][:0]
        for place in region:
            left = fits[place]
            while left:
                link, crowd = 64 * int(np.int64(place)) + _lowest(left), 0
                left &= left - _ONE
                for k in range(first[link], first[link + 1]):
                    crowd += _count(words[np.uint64(k)] & fits[places[np.uint64(k)]])
                fitting.append(link)
                crowds.append(-crowd)
        for k in np.argsort(np.array(crowds)):
            if fits[fitting[k] >> 6] & _ONE << np.uint64(fitting[k] & 63):
                new_members.append(fitting[k])
                _narrow(first, places, words, fitting[k], fits, region, scratch)
        new_starts.append(len(new_members))
    return np.array(new_starts), np.array(new_members).astype(np.int32)


@njit(cache=True, inline="always")
def _narrow(
    first: Offsets, places: Ints, words: Bits, link: int, fits: Bits, region: Ints, scratch: Bits
) -> None:
    """Keeps in `fits`, whose bits are all in the region's words, only the neighbours of the link."""
    for k in range(first[link], first[link + 1]):
        place = places[np.uint64(k)]
        scratch[place] = fits[place] & words[np.uint64(k)]
    for place in region:
        fits[place], scratch[place] = scratch[place], 0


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

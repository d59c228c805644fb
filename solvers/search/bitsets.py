"""Kernels on a conflict graph whose rows are held as bits.

They share a file because numba's cache misses a change to a kernel that is called from another file.
"""

import numpy as np
from numba import njit

from suite.instances.arrays import Bits, Bools, Floats, Ints, Offsets

_ONE, _ALL = np.uint64(1), ~np.uint64(0)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BLOCK, _EFFORT_PER_NODE = 16, 4
_MOST_NODES, _MOST_WAITING_BYTES = 40_000_000, 1 << 29


@njit(cache=True, nogil=True)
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
                for word in range(len(clique)):
                    uncovered[link, word] &= ~clique[word]
            starts.append(len(members))
    return np.array(starts), np.array(members).astype(np.int32)


@njit(cache=True, nogil=True)
def decisions(indptr: Offsets, indices: Ints, effort: int) -> tuple[Offsets, Ints, int]:
    """All sets, as a decision diagram `(starts, following)`, and the effort. Both are empty if that ran out.

    A node stands for the links that are still free, and decides on the first of them. Link `e` has the nodes
    from `starts[e]` to `starts[e + 1]`. Node `v` leads to `following[2 * v]` without its link, and to
    `following[2 * v + 1]` with it. Node 0 is the start, and `starts[-1]` the end. If conflicting links are
    close in the order, many choices leave the same links free, and the diagram is small.
    """
    size, rows = len(indptr) - 1, _bit_matrix(indptr, indices)
    span = 2  # the words, from that of a node's link on, which may have a blocked link; and one more
    for link in range(size):
        for other in indices[indptr[link] : indptr[link + 1]]:
            span = max(span, (other >> 6) - (link >> 6) + 2)
    most = min(effort // (span + _EFFORT_PER_NODE), _MOST_NODES)
    starts, following = np.zeros(size + 1, np.int64), np.empty(2 * most + 1, np.int32)
    # An arc is its free links and its place in `following`. It waits for its link in a chain of blocks.
    room = min(2 * most // _BLOCK, _MOST_WAITING_BYTES // (8 * _BLOCK * (span + 1))) + size + 1
    arcs, earlier = np.empty((room, _BLOCK, span + 1), np.uint64), np.empty(room, np.int64)
    unused, fresh = [0][:0], 1  # the blocks that were handed back, and the first that was never used
    latest, counts = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    arcs[0, 0, :span], arcs[0, 0, span], counts[0] = _ALL, 2 * most, 1
    kept, table, free = np.empty((2, span), np.uint64), np.empty(0, np.int32), np.empty((0, span), np.uint64)
    for link in range(size):
        slots, nodes, block = 4 << int(np.log2(counts[link] + 1)), 0, latest[link]
        if slots > len(table):
            table, free = np.empty(slots, np.int32), np.empty((slots // 2, span), np.uint64)
        table[:slots] = -1
        for k in range(counts[link] - 1, -1, -1):
            arc = arcs[block, k % _BLOCK]
            node = _place(arc, free, nodes, table, slots)
            following[arc[span]], nodes = starts[link] + node, max(nodes, node + 1)
            if k % _BLOCK == 0:
                unused.append(block)
                block = earlier[block]
        starts[link + 1], base = starts[link] + nodes, link >> 6
        if starts[link + 1] > most:
            return starts[:0], following[:0], effort

        for word in range(span):
            kept[0, word] = _ALL
            kept[1, word] = ~rows[link, base + word] if base + word < rows.shape[1] else _ALL
        kept[0, 0] = ~(_ONE << np.uint64(link & 63))
        for node in range(nodes):
            for taken in range(2):
                place, shift = 2 * (starts[link] + node) + taken, 0
                while not free[node, shift] & kept[taken, shift]:
                    shift += 1
                first = 64 * (base + shift) + _lowest(free[node, shift] & kept[taken, shift])
                if first >= size:
                    following[place] = -1
                    continue
                if counts[first] % _BLOCK == 0:
                    block = unused.pop() if unused else fresh
                    if block == room:
                        return starts[:0], following[:0], effort
                    earlier[block], latest[first], fresh = latest[first], block, max(fresh, block + 1)
                block, k = latest[first], counts[first] % _BLOCK
                for word in range(span):
                    at = word + shift
                    arcs[block, k, word] = free[node, at] & kept[taken, at] if at < span else _ALL
                arcs[block, k, span], counts[first] = place, counts[first] + 1
    for place in range(2 * starts[size]):
        following[place] += (following[place] < 0) * (starts[size] + 1)
    return starts, following[: 2 * starts[size]], starts[size] * (span + _EFFORT_PER_NODE)


@njit(cache=True, inline="always")
def _place(words: Bits, known: Bits, count: int, table: Ints, slots: int) -> int:
    """The row of `known` that `words` begins with. If none of the first `count` does, it becomes the next."""
    code = _ONE
    for word in range(known.shape[1]):
        code = (code ^ words[word]) * _MIXER
        code ^= code >> np.uint64(29)
    slot = np.int64(code) & (slots - 1)
    while table[slot] >= 0:
        differ = np.uint64(0)
        for word in range(known.shape[1]):
            differ |= words[word] ^ known[table[slot], word]
        if not differ:
            break
        slot = (slot + 1) & (slots - 1)
    if table[slot] < 0:
        table[slot] = count
        for word in range(known.shape[1]):
            known[count, word] = words[word]
    return table[slot]


@njit(cache=True)
def word_rows(indptr: Offsets, indices: Ints) -> tuple[Offsets, np.ndarray, Bits]:
    """Each link's neighbours as `(starts, places, words)`: the words of its row that are not zero."""
    row = np.zeros(len(indptr) // 64 + 1, np.uint64)
    starts = np.zeros(len(indptr), np.int64)
    room = 1  # what is never written takes no memory
    for link in range(len(indptr) - 1):
        room += min(indptr[link + 1] - indptr[link], len(row))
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


@njit(cache=True, nogil=True)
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

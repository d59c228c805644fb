"""The heaviest set on one channel under SINR, by branch and bound.

The bound is a weighted clique cover. Two links count as clashing if they cannot both join the links chosen
so far, so the deeper the search, the more of the summed interference its bound sees.

A link's *load* on another is the share of that one's room which its transmitter takes. Clashes are found on
loads and rooms that are rounded down to bytes, 64 pairs at a time. That misses a few, and invents none.
"""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Bits, Bools, Floats, Ints, Offsets
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.clock import perf_counter
from suite.solvers.search.ledger import lean_kernel
from suite.solvers.search.local import heavy_set
from suite.solvers.search.masks import Bytes, exceeding, lowest

MOST_LINKS = 2500
_STEPS_PER_EFFORT = 4
"""Makes a unit of effort take about as long as one of the decision diagram."""
_STEPS_PER_NODE, _STEPS_PER_CANDIDATE = 40, 8
_STEPS_PER_CALL = 5_000_000
"""Between calls, the search looks at the clock and can be interrupted."""
_KICKS_PER_LINK = 4
_FULL = 254
"""The byte for a link's whole room. A conflict is one more."""
_FAINT = 6
"""The cover ignores the load of a link on a chosen one that has room for so many like it."""
_LEAST_SHARE = 0.004
"""Of the heaviest set's weight. The cover would rather waste some weight than make lighter cliques."""
_MOST_DEPTH = 200
_ONE = np.uint64(1)


@dataclass(frozen=True, eq=False)
class Branching:
    """The heaviest set found, and a bound on any set's weight, which is infinite if the effort ran out."""

    links: Ints
    weight_bound: float
    effort: int


class _Loads(NamedTuple):
    """Rows are padded to whole words."""

    exact: Floats
    """Each link's (rows) load on each other."""
    caused: Bytes
    """The same in bytes."""
    borne: Bytes
    """The transpose of `caused`."""
    levels: Bytes
    """Each value of a byte, 64 times in a row."""


class _Tree(NamedTuple):
    """The path of a depth-first search. Row `d` describes the node at which `d` links are chosen."""

    candidates: Bits
    branching: Bits
    """The candidates that the node's cover left over."""
    chosen: Offsets
    """The link of the last branch. Before the first it is the number of links, and before the cover -1."""
    gained: Floats
    rooms: Floats
    """The share of each link's room that is left."""
    byte_rooms: Bytes


def search_by_branching(
    conflicts: ConflictGraph, weights: Floats, tolerance: float, effort: int, deadline: float = inf
) -> Branching:
    """Finds a set, and proves that none is heavier by more than the share `tolerance`.

    The links of positive weight must be on one channel.
    """
    links = np.flatnonzero(weights > 0).astype(np.int32)
    links = links[np.argsort(weights[links], kind="stable")]
    if not len(links) or len(links) > MOST_LINKS:
        return Branching(links[:0], inf if len(links) else 0.0, 0)
    graph, own = conflicts.subgraph(links), weights[links]
    best = np.zeros(len(links), bool)
    best[heavy_set(graph, own, np.random.default_rng(0), _KICKS_PER_LINK * len(links))] = True
    loads, tree, depth, spent = _loads(graph), _root(len(links)), 0, 0
    while 0 <= depth < _MOST_DEPTH and spent < effort * _STEPS_PER_EFFORT and perf_counter() < deadline:
        limit = int(min(effort * _STEPS_PER_EFFORT - spent, _STEPS_PER_CALL))
        depth, steps = _search(loads, own, tree, depth, best, 1 + tolerance, limit)
        spent += steps
    bound = float(own[best].sum()) * (1 + tolerance) if depth < 0 else inf
    return Branching(np.sort(links[best]), bound, spent // _STEPS_PER_EFFORT)


def _root(size: int) -> _Tree:
    depths, width = min(size, _MOST_DEPTH) + 1, size + -size % 64
    candidates = np.zeros((depths, width // 64), np.uint64)
    candidates[0] = np.packbits(np.arange(width) < size, bitorder="little").view("<u8")
    rooms = np.ones((depths, width)), np.full((depths, width), _FULL, np.uint8)
    return _Tree(
        candidates, np.zeros_like(candidates), np.full(depths, -1, np.int64), np.zeros(depths), *rooms
    )


def _loads(graph: ConflictGraph) -> _Loads:
    budgets, size = graph.budgets, len(graph)
    heard = budgets.gains[budgets.ends[:, 0]][:, budgets.ends[:, 1]] * budgets.powers[:, None]
    exact = np.zeros((size + -size % 64,) * 2)
    exact[:size, :size] = np.minimum(heard, 2 * budgets.rooms + 1e-300) / (budgets.rooms + 1e-300 / 2)
    exact[np.repeat(np.arange(size), graph.degrees()), graph.indices] = 2
    np.fill_diagonal(exact, 0)
    caused = np.minimum(exact * _FULL, _FULL + 1).astype(np.uint8)
    return _Loads(exact, caused, caused.T.copy(), np.repeat(np.arange(256).astype(np.uint8), 64))


@njit(cache=True)
def _search(
    loads: _Loads, weights: Floats, tree: _Tree, depth: int, best: Bools, factor: float, limit: int
) -> tuple[int, int]:
    """Goes on from `depth` for about `limit` steps, and keeps the heaviest set in `best`.

    Returns the depth then, which is -1 at the end, and the steps taken.
    """
    candidates, branching, chosen, gained, rooms, byte_rooms = tree
    size, words = len(weights), candidates.shape[1]
    clashes, left, clique = np.zeros((size, words), np.uint64), np.zeros(size), np.zeros(size, np.int64)
    heaviest, spent = 0.0, 0
    for link in range(size):
        heaviest += weights[link] * best[link]

    while 0 <= depth < _MOST_DEPTH and spent < limit:
        if chosen[depth] < 0:
            if gained[depth] > heaviest:
                heaviest, best[:] = gained[depth], False
                for link in chosen[:depth]:
                    best[link] = True
            spent += _STEPS_PER_NODE + _start_cover(
                loads, byte_rooms[depth], chosen[:depth], candidates[depth], weights, clashes, left
            )
            for word in range(words):
                branching[depth, word] = candidates[depth, word]
            allowance, chosen[depth] = heaviest * factor - gained[depth], size
            spent += _cover(clashes, left, allowance, _LEAST_SHARE * heaviest, branching[depth], clique)

        # A branch takes the heaviest link that the cover left over. Later branches go without it.
        link = chosen[depth] - 1
        while link >= 0 and not (branching[depth, link >> 6] >> np.uint64(link & 63)) & _ONE:
            link -= 1
        chosen[depth] = link
        if link < 0:
            depth -= 1
            continue
        candidates[depth, link >> 6] &= ~(_ONE << np.uint64(link & 63))
        if _take(
            loads.exact[link], chosen[: depth + 1], rooms[depth], rooms[depth + 1], byte_rooms[depth + 1]
        ):
            _find_clashes(loads, byte_rooms[depth], chosen[:depth], link, 0, _FULL, clashes[link])
            for word in range(words):
                candidates[depth + 1, word] = candidates[depth, word] & ~clashes[link, word]
            gained[depth + 1], depth = gained[depth] + weights[link], depth + 1
    return depth, spent


@lean_kernel
def _take(loads: Floats, chosen: Offsets, rooms: Floats, new_rooms: Floats, byte_rooms: Bytes) -> bool:
    """Works out the rooms that the last chosen link leaves. Says whether the chosen links are still a set."""
    for link in chosen:
        if rooms[link] < loads[link]:
            return False
    for link in range(len(rooms)):
        new_rooms[link] = rooms[link] - loads[link]
        byte_rooms[link] = np.int32(max(new_rooms[link], 0.0) * _FULL + 1e-6)
    return True


@lean_kernel
def _start_cover(
    loads: _Loads,
    rooms: Bytes,
    chosen: Offsets,
    candidates: Bits,
    weights: Floats,
    clashes: Bits,
    left: Floats,
) -> int:
    """Notes each candidate's weight, and its clashes with the heavier ones. Returns the steps taken."""
    steps = 0
    for word in range(len(candidates)):
        bits = candidates[word]
        while bits:
            link, bits = 64 * word + lowest(bits), bits & (bits - _ONE)
            _find_clashes(loads, rooms, chosen, link, word, _FAINT, clashes[link])
            left[link], steps = weights[link], steps + _STEPS_PER_CANDIDATE
    return steps


@njit(cache=True, inline="always")
def _find_clashes(
    loads: _Loads, rooms: Bytes, chosen: Offsets, link: int, first_word: int, faint: int, row: Bits
) -> None:
    """Marks the links that overload this one, are overloaded by it, or with it overload a chosen one."""
    borne, caused, level = loads.borne[link], loads.caused[link], 64 * int(np.int64(rooms[link]))
    for word in range(first_word, len(row)):
        start = 64 * word
        row[word] = exceeding(borne, loads.levels, start, level) | exceeding(caused, rooms, start, start)
    for other in chosen:
        load, room = int(np.int64(caused[other])), int(np.int64(rooms[other]))
        if load * faint >= room:
            for word in range(first_word, len(row)):
                row[word] |= exceeding(loads.borne[other], loads.levels, 64 * word, 64 * max(room - load, 0))


@lean_kernel
def _cover(
    clashes: Bits, left: Floats, allowance: float, least_share: float, uncovered: Bits, clique: Offsets
) -> int:
    """Covers weight by cliques worth `allowance` in all, and unmarks the links that have none left over.

    No set of those links weighs more than the allowance. Light links go first. Returns the steps taken.
    """
    steps = 0
    for first_word in range(len(uncovered)):
        seeds = uncovered[first_word]
        while seeds:
            seed = 64 * first_word + lowest(seeds)
            if left[seed] > allowance:
                seeds &= seeds - _ONE
                continue
            size, share = 0, left[seed]
            for word in range(first_word, len(uncovered)):
                fitting = seeds if word == first_word else uncovered[word]
                for k in range(size):
                    fitting &= clashes[clique[k], word]
                while fitting:
                    link = 64 * word + lowest(fitting)
                    fitting &= (fitting - _ONE) & clashes[link, word]
                    clique[size], size, share = link, size + 1, min(share, left[link])
            share = max(share, min(left[seed], least_share))
            allowance, steps = allowance - share, steps + size
            for link in clique[:size]:
                left[link] -= share
                uncovered[link >> 6] &= ~(np.uint64(left[link] <= 0) << np.uint64(link & 63))
            seeds &= uncovered[first_word]
    return steps

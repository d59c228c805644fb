"""The heaviest set on one channel under SINR, by branch and bound.

The bound is a weighted clique cover. Two links count as clashing if they cannot both join the links chosen
so far, so the deeper the search, the more of the summed interference its bound sees.
"""

from dataclasses import dataclass
from math import inf

import numpy as np
from numba import njit

from suite.instances.arrays import Bits, Bools, Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.local import heavy_set

MOST_LINKS = 2500
_PAIRS_PER_EFFORT = 6
"""Makes a unit of effort take about as long as one of the decision diagram."""
_ONE = np.uint64(1)


@dataclass(frozen=True, eq=False)
class Branching:
    """The heaviest set found, and a bound on any set's weight, which is infinite if the effort ran out."""

    links: Ints
    weight_bound: float
    effort: int


def search_by_branching(
    conflicts: ConflictGraph, weights: Floats, tolerance: float, effort: int
) -> Branching:
    """Finds a set, and proves that none is heavier by more than the share `tolerance`.

    The links of positive weight must be on one channel.
    """
    links = np.flatnonzero(weights > 0).astype(np.int32)
    links = links[np.argsort(-weights[links], kind="stable")]
    if not len(links) or len(links) > MOST_LINKS:
        return Branching(links[:0], inf if len(links) else 0.0, 0)
    graph, own = conflicts.subgraph(links), weights[links]
    start = heavy_set(graph, own, np.random.default_rng(0), kicks=2 * len(links))
    limit = min(effort, 10**17) * _PAIRS_PER_EFFORT
    chosen, spent = _search(_loads(graph), own, start, 1 + tolerance, limit)
    bound = float(own[chosen].sum()) * (1 + tolerance) if spent <= limit else inf
    return Branching(np.sort(links[chosen]), bound, spent // _PAIRS_PER_EFFORT)


def _loads(graph: ConflictGraph) -> Floats:
    """The share of each link's room (rows) that each other link's transmitter takes. A conflict takes 2."""
    budgets = graph.budgets
    heard = budgets.gains[budgets.ends[:, 1, None], budgets.ends[:, 0]] * budgets.powers
    loads = np.minimum(heard / np.maximum(budgets.rooms, 1e-300)[:, None], 2)
    loads[np.repeat(np.arange(len(graph)), graph.degrees()), graph.indices] = 2
    np.fill_diagonal(loads, 2)
    return loads


@njit(cache=True)
def _search(loads: Floats, weights: Floats, best: Ints, factor: float, limit: int) -> tuple[Ints, int]:
    """Depth first. Level `d` has the links that can join the first `d` chosen, and those to branch on."""
    size, depths = len(weights), min(len(weights), 200) + 1
    candidates, counts = np.empty((depths, size), np.int32), np.zeros(depths, np.int64)
    used = np.zeros((depths, size))  # the share of each candidate's room that the chosen links take
    branching, pending = np.zeros((depths, size), np.bool_), np.zeros(depths, np.int64)
    chosen, slack, gained = np.empty(depths, np.int32), np.empty((depths, depths)), np.zeros(depths)
    heaviest, spent, depth, fresh = weights[best].sum(), 0, 0, True
    candidates[0], counts[0] = np.arange(size), size
    clashes = np.empty((size, size // 64 + 1), np.uint64)
    while depth >= 0 and spent <= limit:
        count = counts[depth]
        links = candidates[depth, :count]
        if fresh:
            if gained[depth] > heaviest:
                heaviest, best = gained[depth], chosen[:depth].copy()
            spent += 100 + count * count // 2
            _find_clashes(loads, links, used[depth], chosen[:depth], slack[depth], clashes)
            _cover(clashes, weights[links], heaviest * factor - gained[depth], branching[depth])
            pending[depth], fresh = 0, False

        # A branch takes one link that the cover left over. Later branches go without it.
        while pending[depth] < count and not branching[depth, pending[depth]]:
            pending[depth] += 1
        if pending[depth] == count:
            depth -= 1
            continue
        if depth + 1 == depths:
            return best, limit + 1
        place = pending[depth]
        link, kept = links[place], 0
        chosen[depth], gained[depth + 1] = link, gained[depth] + weights[link]
        for k in range(depth):
            slack[depth + 1, k] = slack[depth, k] - loads[chosen[k], link]
        slack[depth + 1, depth] = 1 - used[depth, place]
        for k, other in enumerate(links):
            fits = not (k <= place and branching[depth, k]) and used[depth, k] + loads[other, link] <= 1
            for j in range(depth + 1 if fits else 0):
                fits &= loads[chosen[j], other] <= slack[depth + 1, j]
            if fits:
                candidates[depth + 1, kept], used[depth + 1, kept] = (
                    other,
                    used[depth, k] + loads[other, link],
                )
                kept += 1
        pending[depth] += 1
        depth, fresh = depth + 1, True
        counts[depth] = kept
    return best, spent


@njit(cache=True)
def _find_clashes(
    loads: Floats, links: Ints, used: Floats, chosen: Ints, slack: Floats, clashes: Bits
) -> None:
    """Sets a bit for each two candidates that overload one of them, or together one of the chosen links."""
    count = len(links)
    clashes[:count, : count // 64 + 1] = 0
    # Only a chosen link that the two loudest candidates could overload needs a look.
    on_chosen, tight = np.empty((len(chosen), count), np.float32), 0
    for j, link in enumerate(chosen):
        for k in range(count):
            on_chosen[tight, k] = loads[link, links[k]] / max(slack[j], 1e-300) * (1 - 1e-6)
        tight += count > 0 and on_chosen[tight].max() > 0.5
    row = np.empty(count, np.bool_)
    for a in range(count):
        own, room = loads[links[a]], 1 - used[a]
        for b in range(count):
            row[b] = own[np.uint32(links[b])] > room
        for j in range(tight):
            left = np.float32(1) - on_chosen[j, a]
            if left < 0.5:
                for b in range(count):
                    row[b] |= on_chosen[j, b] > left
        for b in range(count):
            clashes[a, b >> 6] |= np.uint64(row[b]) << np.uint64(b & 63)
            clashes[b, a >> 6] |= np.uint64(row[b]) << np.uint64(a & 63)


@njit(cache=True)
def _cover(clashes: Bits, left: Floats, allowance: float, branching: Bools) -> None:
    """Covers weight by cliques worth `allowance` in all, and marks the links that have some left over.

    No set of the unmarked links weighs more than the allowance. Light links are covered first.
    """
    count, words = len(left), len(left) // 64 + 1
    uncovered, fitting = np.zeros(words, np.uint64), np.empty(words, np.uint64)
    for k in range(count):
        uncovered[k >> 6] |= _ONE << np.uint64(k & 63)
    branching[:count], clique = True, np.empty(count, np.int64)
    for seed in range(count - 1, -1, -1):
        while branching[seed] and left[seed] <= allowance:
            fitting[:], size, word = uncovered, 0, seed >> 6
            clique[0], share = seed, left[seed]
            while word >= 0:
                link = clique[size]
                size += 1
                for k in range(words):
                    fitting[k] &= clashes[link, k]
                fitting[link >> 6] &= ~(_ONE << np.uint64(link & 63))
                while word >= 0 and not fitting[word]:
                    word -= 1
                if word >= 0:
                    clique[size] = 64 * word + _highest(fitting[word])
                    share = min(share, left[clique[size]])
            allowance -= share
            for link in clique[:size]:
                left[link] -= share
                if left[link] <= 0:
                    branching[link] = False
                    uncovered[link >> 6] &= ~(_ONE << np.uint64(link & 63))


@njit(cache=True, inline="always")
def _highest(word: np.uint64) -> int:
    """The place of the highest set bit; the compiler turns this loop into one instruction."""
    place = -1
    while word:
        word >>= _ONE
        place += 1
    return place

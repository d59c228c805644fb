"""Finds cliques of conflicting links that are asked for too much airtime."""

import numpy as np
from numba import njit

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.bitsets import maximal_cliques, word_rows

_SEARCHES_PER_CLIQUE = 4


class CliqueFinder:
    """A heuristic: a clique that it misses weakens the bound, but never makes it wrong."""

    def __init__(self, conflicts: ConflictGraph, rng: np.random.Generator) -> None:
        self._conflicts, self._rng = conflicts, rng
        self._words = word_rows(conflicts.indptr, conflicts.indices)
        self._marks = rng.integers(1 << 36, size=len(conflicts)).astype(float)  # whole, so sums are exact

    def overloaded(self, loads: Floats, limit: float, known: Ragged, most: int) -> Ragged:
        """Up to `most` maximal cliques with a load over `limit`, whose loaded links no known one has."""
        loaded = np.flatnonzero(loads).astype(np.int32)
        graph, seeds = self._conflicts.subgraph(loaded), self._rng.permutation(len(loaded))
        noise, searches = 1 + self._rng.random(len(loaded)), _SEARCHES_PER_CLIQUE * most
        starts, members = _heavy_cliques(
            graph.indptr, graph.indices, loads[loaded], limit, seeds, noise, searches
        )
        found = Ragged(starts, loaded[members])

        marks = self._marks * (loads > 0)
        seen, marked = set(known.sums(marks).tolist()), found.sums(marks).tolist()
        keep = np.zeros(len(marked), bool)
        for k in np.argsort(-found.sums(loads)).tolist():
            if most and marked[k] not in seen:
                seen.add(marked[k])
                keep[k], most = True, most - 1
        return Ragged(*maximal_cliques(*self._words, *found.kept(keep)))


@njit(cache=True)
def _heavy_cliques(
    indptr: Offsets, indices: Ints, loads: Floats, limit: float, seeds: Offsets, noise: Floats, searches: int
) -> tuple[Offsets, Ints]:
    """A local search around each seed that is not yet in two of the cliques found."""
    starts, members = [0], [0][:0]
    inside, found_in = np.zeros(len(loads), np.bool_), np.zeros(len(loads), np.int32)
    shared = np.zeros(len(loads))  # the load of the members that a link conflicts with
    rival_of = np.full(len(loads), -1)
    for seed in seeds:
        around = indices[indptr[seed] : indptr[seed + 1]]
        if not searches or found_in[seed] >= 2 or loads[seed] + loads[around].sum() <= limit:
            continue
        searches -= 1
        for other in around:
            shared[other] = 0.0
        total, link = 0.0, seed
        while link >= 0:
            if shared[link] < total * (1 - 1e-12):  # some members have to make way
                for other in indices[indptr[link] : indptr[link + 1]]:
                    rival_of[other] = link
                for other in around:
                    if inside[other] and rival_of[other] != link:
                        total += _toggle(indptr, indices, loads, inside, shared, other)
            total += _toggle(indptr, indices, loads, inside, shared, link)
            link, best = -1, 1e-6 * total
            for other in around:
                place = np.uint32(other)
                gain = (loads[place] + shared[place] - total) * noise[other - seed]
                if gain > best and not inside[place]:
                    link, best = other, gain
        if total > limit:
            members.append(seed)
            for other in around:
                if inside[other]:
                    members.append(other)
                    found_in[other] += 1
            starts.append(len(members))
        inside[seed] = False
        for other in around:
            inside[other] = False
    return np.array(starts), np.array(members)


@njit(cache=True, inline="always")
def _toggle(indptr: Offsets, indices: Ints, loads: Floats, inside: Bools, shared: Floats, link: int) -> float:
    change = -loads[link] if inside[link] else loads[link]
    inside[link] = not inside[link]
    for other in indices[indptr[link] : indptr[link + 1]]:
        shared[np.uint32(other)] += change
    return change

"""Finds cliques of conflicting links that are asked for too much airtime."""

import numpy as np
from numba import njit

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.dense import DenseConflicts
from suite.solvers.search.bitsets import maximal_cliques, word_rows
from suite.solvers.toolkit.channels import Channels

_SEARCHES_PER_CLIQUE = 4


class CliqueFinder:
    """A heuristic: a clique that it misses weakens the bound, but never makes it wrong."""

    def __init__(self, channels: Channels, rng: np.random.Generator) -> None:
        network = channels.network
        self._conflicts, self._on_air, self._count = network.conflicts, ~network.wired, channels.count
        self._rng = rng
        if self._conflicts.listed:
            self._words = word_rows(self._conflicts.indptr, self._conflicts.indices)
        # Sums of random marks tell cliques apart. They are whole numbers, so that the sums are exact.
        self._marks = rng.integers(1 << 36, size=len(network.links)).astype(float)
        nodes, radios = channels.scarce_radios()
        cables = np.flatnonzero(network.wired).astype(np.int32)
        self._nodes_and_cables = nodes.joined(Ragged(np.arange(len(cables) + 1), cables))
        self._their_sizes = np.append(radios, np.ones(len(cables)))

    def overloaded(
        self, loads: Floats, level: float, known: Ragged, known_sizes: Floats, most: int
    ) -> tuple[Ragged, Floats]:
        """New cliques that need over `level` of their time, and how many links of each can be on at once.

        There are up to `most` of conflicting links, and as many of nodes and cables. A clique is new if no
        known one has the same size and loaded links.
        """
        loaded = np.flatnonzero((loads > 0) & self._on_air).astype(np.int32)
        graph, seeds = self._conflicts.subgraph(loaded), self._rng.permutation(len(loaded))
        noise, searches = 1 + self._rng.random(len(loaded)), _SEARCHES_PER_CLIQUE * most
        starts, members = _heavy_cliques(
            graph.indptr, graph.indices, loads[loaded], level * self._count, seeds, noise, searches
        )
        marks = self._marks * (loads > 0)
        seen = set((known.sums(marks) + known_sizes).tolist())

        def busiest_new(cliques: Ragged, sizes: Floats, least: float) -> Bools:
            signatures, busy = (cliques.sums(marks) + sizes).tolist(), cliques.sums(loads) / sizes
            keep, room = np.zeros(len(busy), bool), most
            for k in np.argsort(-busy)[: np.count_nonzero(busy > least)].tolist():
                if room and signatures[k] not in seen:
                    seen.add(signatures[k])
                    keep[k], room = True, room - 1
            return keep

        found, sizes = Ragged(starts, loaded[members]), np.full(len(starts) - 1, float(self._count))
        keep = busiest_new(found, sizes, 0.0)
        found, sizes = self._maximal(found.kept(keep)), sizes[keep]
        if len(self._their_sizes):
            keep = busiest_new(self._nodes_and_cables, self._their_sizes, max(level, 0.0))
            return found.joined(self._nodes_and_cables.kept(keep)), np.append(sizes, self._their_sizes[keep])
        return found, sizes

    def _maximal(self, cliques: Ragged) -> Ragged:
        if isinstance(self._conflicts, DenseConflicts):
            return self._conflicts.maximal_cliques(cliques)
        return Ragged(*maximal_cliques(*self._words, *cliques))


@njit(cache=True, nogil=True)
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

"""Where given loads crowd the air: the cliques of conflicting links that are asked for the most time."""

import numpy as np
from numba import njit

from suite.instances import Floats, Ints, Offsets
from suite.solvers import Channels

_LIGHT = 0.03
"""Links with less than this share of the largest load are left out of the cliques."""
_CROWDED = 0.7
"""A clique counts if it has this share of the load of the fullest."""
_SEARCHES_PER_LINK = 3
"""No search starts from a link that is in so many cliques already."""
_BROAD, _SHARP = 5.0, 20.0
"""How fast a clique's weight falls with its load, in the two views of `Crowding`."""
_NEARLY = 8.0
"""A link counts as partly in a clique if it conflicts with all but an eighth of its load."""


class Crowding:
    """Reads loads on the links of `channels.network`. It finds cliques greedily, and may miss the fullest."""

    def __init__(self, channels: Channels) -> None:
        network = channels.network
        self._conflicts = network.conflicts
        self._per_channel = np.where(network.wired, 1.0, 1 / channels.count)
        self._node_links, self._radios = channels.scarce_radios()

    def __call__(self, loads: Floats) -> Floats:
        """Three rows with the maximum 1, which say how crowded each link's surroundings are.

        The first grows with the most load that the link meets in one clique. The others count the crowded
        cliques that it is in, broadly and sharply. The links of a node that lacks radios count as a clique.
        """
        conflicts, on_air = self._conflicts, loads * self._per_channel
        loaded = np.flatnonzero(on_air > _LIGHT * on_air.max()).astype(np.int32)
        graph, seeds = conflicts.subgraph(loaded), np.argsort(-on_air[loaded], kind="stable")
        starts, members, totals = full_cliques(graph.indptr, graph.indices, on_air[loaded], seeds)
        at_nodes = self._node_links.sums(loads) / self._radios
        fullest = max(totals.max(), at_nodes.max(initial=0.0))
        rows = _met(
            conflicts.indptr, conflicts.indices, on_air / fullest, starts, loaded[members], totals / fullest
        )
        rows[1:] *= self._per_channel
        if len(at_nodes):
            np.maximum.at(rows[0], self._node_links.members, at_nodes[self._node_links.owners()] / fullest)
            for row, steepness in zip(rows[1:], (_BROAD, _SHARP), strict=True):
                weights = np.exp(steepness * (at_nodes / fullest - 1))
                row += self._node_links.spread(weights / self._radios, len(loads))
        rows[0] **= 4
        return rows / rows.max(axis=1, keepdims=True)


@njit(cache=True)
def full_cliques(
    indptr: Offsets, indices: Ints, loads: Floats, seeds: Offsets
) -> tuple[Offsets, Offsets, Floats]:
    """Maximal cliques, as starts and members, and their loads.

    Each grows from a seed, by the candidate that keeps the most load among the candidates.
    """
    starts, members, totals, fullest = [0], [0][:0], [0.0][:0], 0.0
    found_in, rival_of = np.zeros(len(loads), np.int32), np.full(len(loads), -1)
    candidate, kept = np.zeros(len(loads), np.bool_), np.zeros(len(loads))
    for seed in seeds:
        around = indices[indptr[seed] : indptr[seed + 1]]
        nearby = 0.0
        for other in around:
            nearby += loads[other]
        if found_in[seed] >= _SEARCHES_PER_LINK or loads[seed] + nearby < fullest:
            continue
        for other in around:
            candidate[other], kept[other] = True, loads[other]
        for other in around:
            _add_to_rivals(indptr, indices, kept, other, loads[other])
        link, total = seed, 0.0
        while link >= 0:
            members.append(link)
            found_in[link], candidate[link], total = found_in[link] + 1, False, total + loads[link]
            for other in indices[indptr[link] : indptr[link + 1]]:
                rival_of[np.uint32(other)] = link
            for other in around:
                if candidate[other] and rival_of[other] != link:
                    candidate[other] = False
                    _add_to_rivals(indptr, indices, kept, other, -loads[other])
            link = -1
            for other in around:
                if candidate[other] and (link < 0 or kept[other] > kept[link]):
                    link = other
        starts.append(len(members))
        totals.append(total)
        fullest = max(fullest, total)
    return np.array(starts), np.array(members), np.array(totals)


@njit(cache=True)
def _met(
    indptr: Offsets, indices: Ints, loads: Floats, starts: Offsets, members: Ints, totals: Floats
) -> Floats:
    """The rows of `Crowding`, unscaled, for loads of which the fullest clique has 1."""
    rows, met = np.zeros((3, len(loads))), np.empty(len(loads))
    for clique, total in enumerate(totals):
        found_before = False
        for earlier in totals[:clique]:
            found_before |= abs(earlier - total) < 1e-12
        if found_before or total < _CROWDED:
            continue
        met[:] = 0.0
        for link in members[starts[clique] : starts[clique + 1]]:
            met[link] += loads[link]
            _add_to_rivals(indptr, indices, met, link, loads[link])
        broad, sharp = np.exp(_BROAD * (total - 1)), np.exp(_SHARP * (total - 1))
        for link in range(len(loads)):
            inside = max(1 - _NEARLY * (1 - met[link] / total), 0.0)
            rows[0, link] = max(rows[0, link], met[link])
            rows[1, link] += broad * inside
            rows[2, link] += sharp * inside
    return rows


@njit(cache=True, inline="always")
def _add_to_rivals(indptr: Offsets, indices: Ints, values: Floats, link: int, amount: float) -> None:
    for other in indices[indptr[link] : indptr[link + 1]]:
        values[np.uint32(other)] += amount  # unsigned, so that numba need not check for negative indices

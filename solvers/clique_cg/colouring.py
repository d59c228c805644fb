"""A quick schedule for given airtimes: greedy fractional colouring."""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.conflicts import ConflictGraph

_LINKS_PER_STEP = 400


def colouring(conflicts: ConflictGraph, airtimes: Floats) -> tuple[Ragged, Floats]:
    """Sets and their durations, which give each link at least its airtime."""
    links = np.flatnonzero(airtimes > 0).astype(np.int32)
    graph = conflicts.subgraph(links)
    starts, members, durations = _colouring(graph.indptr, graph.indices, airtimes[links])
    return Ragged(starts, links[members]), durations


@njit(cache=True)
def _colouring(indptr: Offsets, indices: Ints, left: Floats) -> tuple[Offsets, Ints, Floats]:
    """Sends the links with the most work left around them, until one of them is done, and so on."""
    starts, members, durations = [0], [0][:0], [0.0][:0]
    crowding, blocked = left.copy(), np.zeros(len(left), np.int32)
    waiting = np.arange(len(left))
    for link in waiting:
        for other in indices[indptr[link] : indptr[link + 1]]:
            crowding[link] += left[other]
    while len(waiting):
        waiting = waiting[np.argsort(-crowding[waiting])]
        for link in waiting:
            if blocked[link] != len(starts):
                members.append(int(link))
                for other in indices[indptr[link] : indptr[link + 1]]:
                    blocked[other] = len(starts)
        chosen = np.sort(np.array(members[starts[-1] :]))
        # In a large network several links finish in one step, or there would be too many steps.
        needs = left[chosen]
        duration = needs[np.argsort(needs)[min(len(waiting) // _LINKS_PER_STEP, len(chosen) // 8)]]
        for k, link in enumerate(chosen):
            members[starts[-1] + k] = link
            sent = min(duration, left[link])
            left[link] -= sent
            crowding[link] -= sent
            for other in indices[indptr[link] : indptr[link + 1]]:
                crowding[other] -= sent
        starts.append(len(members))
        durations.append(duration)
        waiting = waiting[left[waiting] > 0]
    return np.array(starts), np.array(members), np.array(durations)

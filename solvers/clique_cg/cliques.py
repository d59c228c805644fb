"""Finds cliques of conflicting links that are asked for too much airtime."""

import numpy as np
from numba import njit

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.conflicts import ConflictGraph
from suite.solvers.clique_cg.ragged import Ragged


def overloaded_cliques(
    conflicts: ConflictGraph, loads: Floats, limit: float, known: Ragged, most: int, rng: np.random.Generator
) -> Ragged:
    """Up to `most` maximal cliques with a load over `limit`, whose loaded links are those of no known one."""
    loaded = np.flatnonzero(loads).astype(np.int32)
    graph = conflicts.subgraph(loaded)
    seeds = rng.permutation(len(loaded))
    starts, members = _heavy_cliques(graph.indptr, graph.indices, loads[loaded], limit, seeds, rng.random(len(loaded)))
    found = Ragged(starts, loaded[members])

    marks = np.zeros(len(loads))
    marks[loaded] = rng.integers(1 << 36, size=len(loaded))  # whole numbers, so that their sums are exact
    seen, keep, marked = set(known.sums(marks).tolist()), np.zeros(len(starts) - 1, bool), found.sums(marks)
    for k in np.argsort(-found.sums(loads)).tolist():
        if most and marked[k] not in seen:
            seen.add(marked[k])
            keep[k], most = True, most - 1
    return Ragged(*_grown(conflicts.indptr, conflicts.indices, *found.kept(keep)))


@njit(cache=True)
def _heavy_cliques(
    indptr: Offsets, indices: Ints, loads: Floats, limit: float, seeds: Offsets, noise: Floats
) -> tuple[Offsets, Ints]:
    """A local search around each seed that is not yet in a clique found."""
    starts, members = [0], [0][:0]
    inside, done = np.zeros(len(loads), np.bool_), np.zeros(len(loads), np.int32)
    shared = np.zeros(len(loads))  # the load of the clique's members that a link conflicts with
    rival = np.zeros(len(loads), np.int64)
    stamp = 0
    for seed in seeds:
        around = indices[indptr[seed] : indptr[seed + 1]]
        if done[seed] >= 2 or loads[seed] + loads[around].sum() <= limit:
            continue
        for other in around:
            shared[other] = 0.0
        total, link = 0.0, seed
        while link >= 0:
            if shared[link] < total * (1 - 1e-12) and link != seed:
                stamp += 1
                for other in indices[indptr[link] : indptr[link + 1]]:
                    rival[other] = stamp
                for other in around:
                    if inside[other] and rival[other] != stamp:
                        total += _toggle(indptr, indices, loads, inside, shared, other)
            total += _toggle(indptr, indices, loads, inside, shared, link)
            link, best = -1, 1e-9 * total
            for other in around:
                gain = (loads[other] + shared[other] - total) * (1 + noise[(other + seed) % len(noise)])
                if gain > best and not inside[other]:
                    link, best = other, gain
        inside[seed] = False
        if total > limit:
            members.append(seed)
            for other in around:
                if inside[other]:
                    members.append(other)
                    done[other] += 1
            starts.append(len(members))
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


@njit(cache=True)
def _grown(indptr: Offsets, indices: Ints, starts: Offsets, members: Ints) -> tuple[Offsets, Ints]:
    """Each clique made maximal, by the links that conflict with most of the others that would fit."""
    new_starts, new_members = [0], [0][:0]
    hits = np.zeros(len(indptr) - 1, np.int32)  # how many members a link conflicts with
    for k in range(len(starts) - 1):
        around = indices[indptr[members[starts[k]]] : indptr[members[starts[k]] + 1]]
        for other in around:
            hits[other] = 0
        for link in members[starts[k] : starts[k + 1]]:
            new_members.append(link)
            _hit(indptr, indices, hits, link)
        size = starts[k + 1] - starts[k]
        fitting = np.array([other for other in around if hits[other] == size])
        for link in fitting:
            _hit(indptr, indices, hits, link)
        order = np.argsort(-hits[fitting])
        for link in fitting:
            hits[link] = 0
        size = 0
        for link in fitting[order]:
            if hits[link] == size:
                new_members.append(link)
                _hit(indptr, indices, hits, link)
                size += 1
        new_starts.append(len(new_members))
    return np.array(new_starts), np.array(new_members).astype(np.int32)


@njit(cache=True, inline="always")
def _hit(indptr: Offsets, indices: Ints, hits: Ints, link: int) -> None:
    for other in indices[indptr[link] : indptr[link + 1]]:
        hits[np.uint32(other)] += 1

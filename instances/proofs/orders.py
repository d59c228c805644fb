"""Prepares links for the sweep: leaves out those that cannot matter, and orders the others."""

from collections.abc import Iterator
from time import monotonic

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from suite.instances.arrays import Floats, Indices, Ints
from suite.instances.proofs.bits import from_bits
from suite.instances.proofs.clashes import Clashes
from suite.instances.proofs.sweep import drop_dominated, sweep

_DIRECTIONS, _SMOOTHING_ROUNDS = 12, 6
_LINKS_PER_BATCH = 200
"""The clock is read after so many links have been tested for dominance."""
_THINNING = 3
"""Orders are compared by sweeping one link in so many."""
_FEW_STATES, _MOST_STATES = 5_000, 2_000_000
_MOST_CLASHES = 30_000_000
"""With more, ordering the links would take long, and no order would make them quick to sweep."""


def sweep_order(clashes: Clashes, links: Ints, weights: Floats, hint: Ints, deadline: float) -> Indices:
    """The places in `links` to sweep, in order. Those in `hint` keep its order, which can only cost time."""
    rows, kept = clashes.rows(links), np.ones(len(links), bool)
    ranks = np.full(len(clashes.instance.links), np.nan)
    ranks[hint] = np.arange(len(hint))
    ranks = ranks[links]
    for candidates in np.flatnonzero(np.isnan(ranks)), np.arange(len(links)):
        batches, dropped = np.array_split(candidates, len(candidates) // _LINKS_PER_BATCH + 1), True
        while dropped:
            outcomes = [drop_dominated(rows, weights, own, kept) for own in batches if monotonic() < deadline]
            dropped = any(outcomes)
    places, ranks = np.flatnonzero(kept), ranks[kept]
    hinted = ~np.isnan(ranks)
    if hinted.all():
        return places[np.argsort(ranks)]
    if monotonic() > deadline or np.bitwise_count(rows[places]).sum() > _MOST_CLASHES:
        return places
    graph = csr_array(from_bits(clashes.rows(links[places]), len(places)))
    if hinted.mean() > 0.5:  # The others go to the middle of the hinted links that they clash with.
        middles = graph @ np.nan_to_num(ranks) / np.maximum(graph @ hinted.astype(float), 1)
        return places[np.argsort(np.where(hinted, ranks, middles))]

    best, fewest = places, _MOST_STATES
    centres = clashes.instance.positions[clashes.instance.links[links[places]]].mean(axis=1)
    for order in _orders(graph, centres):
        sample = places[order[order % _THINNING == 0]]
        states = sweep(clashes.rows(links[sample]), weights[sample], deadline, fewest)[1]
        if states < fewest or best is places:
            best, fewest = places[order], min(states, fewest)
        if fewest < _FEW_STATES or monotonic() > deadline:
            break
    return best


def _orders(graph: csr_array, centres: Floats) -> Iterator[Indices]:
    """Each connected part from a far end and back, and then along straight lines if there are positions."""
    parts = connected_components(graph, directed=False)[1]
    distances = np.zeros(len(parts))
    for _ in range(3):
        by_distance = np.argsort(-distances)
        far_ends = by_distance[np.unique(parts[by_distance], return_index=True)[1]]
        distances = dijkstra(graph, indices=far_ends, unweighted=True, min_only=True)
    lines = [distances, -distances]
    if not np.isnan(centres).any():
        angles = 2 * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
        lines += [centres[:, 0] * np.cos(angle) + centres[:, 1] * np.sin(angle) for angle in angles]
    for line in lines:
        order = np.lexsort((line, parts))
        for _ in range(_SMOOTHING_ROUNDS):  # Each link moves to the mean place of those it clashes with.
            order = np.argsort(graph @ np.argsort(order) / np.diff(graph.indptr))
        yield order

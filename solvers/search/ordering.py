"""Orders links along the network. A good order makes the decision diagram several times smaller."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra, reverse_cuthill_mckee

from suite.instances.arrays import Offsets
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.bitsets import decisions

_SMOOTHING_ROUNDS, _SPREADING_ROUNDS = 8, 40
_DIRECTIONS = 12
_SAMPLE_EVERY, _SMALL_SAMPLE, _MOST_SAMPLE = 3, 300_000, 10_000_000


def decision_order(graph: ConflictGraph) -> Offsets:
    """An order in which conflicting links are close.

    Where much depends on it, several directions are tried on a third of the links, which costs little.
    """
    matrix = graph.to_scipy()
    best = _smoothed(matrix, _from_one_end(matrix))
    least = _sample_effort(graph, best, _MOST_SAMPLE)
    for order in [best[::-1], *_directions(matrix, best)] if least > _SMALL_SAMPLE else []:
        if (effort := _sample_effort(graph, order, least)) < least:
            best, least = order, effort
    return best


def _from_one_end(matrix: csr_array) -> Offsets:
    """Each connected part by the distance from its far end. A start in the middle would make two fronts."""
    order, parts = reverse_cuthill_mckee(matrix, symmetric_mode=True), connected_components(matrix, False)[1]
    ends = order[np.unique(parts[order], return_index=True)[1]]
    distances = dijkstra(matrix, indices=ends, unweighted=True, min_only=True)
    return np.lexsort((np.argsort(order), distances, parts))


def _smoothed(matrix: csr_array, order: Offsets) -> Offsets:
    """Each link moves to the mean place of its neighbours, a few times."""
    sizes = np.diff(matrix.indptr) + 1
    for _ in range(_SMOOTHING_ROUNDS):
        places = np.argsort(order)
        order = np.argsort((matrix @ places + places) / sizes)
    return order


def _directions(matrix: csr_array, order: Offsets) -> list[Offsets]:
    """The orders along several straight lines through a spectral drawing of the graph."""
    sizes = np.diff(matrix.indptr)[:, None] + 1
    axes = np.column_stack(
        [np.ones(len(order)), np.argsort(order), np.random.default_rng(0).random(len(order))]
    )
    for _ in range(_SPREADING_ROUNDS):
        axes = np.linalg.qr((matrix @ axes + axes) / sizes)[0]
    angles = np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
    return [np.argsort(axes[:, 1:] @ [np.cos(angle), np.sin(angle)]) for angle in angles]


def _sample_effort(graph: ConflictGraph, order: Offsets, most: int) -> int:
    sample = graph.subgraph(order[order % _SAMPLE_EVERY == 0])
    return decisions(sample.indptr, sample.indices, most)[2]

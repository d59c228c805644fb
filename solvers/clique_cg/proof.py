"""Turns link prices into a proven bound, by an exact search for the heaviest set.

Near the optimum very many sets tie, and their LP relaxation can be 15% too high. An integer program
then takes many seconds where a sweep through the network takes a tenth of one.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.conflicts import ConflictGraph
from suite.instances.instance import Instance
from suite.solvers.bitsets import russian_dolls
from suite.solvers.reduction import kernel
from suite.solvers.routes import Routes

EFFORT_PER_SECOND = 50_000_000
"""A unit of effort is a step on 64 links. This is about half of what a core of today manages."""
_EFFORT_PER_CONFLICT = 5
_MOST_LINKS = 12_000
_TABLE_BYTES = 1 << 27
_ORDERING_ROUNDS = 8


@dataclass(frozen=True, order=True)
class Proof:
    """An upper bound on the optimum, infinite if none was found, and the link prices that prove it."""

    bound: float
    duals: Floats = field(compare=False)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The heaviest set found, a bound on any set's weight (infinite if effort ran out), and the effort."""

    links: Ints
    weight_bound: float
    effort: int


def prove(instance: Instance, routes: Routes, prices: Floats, effort: int) -> tuple[Proof, Sweep]:
    """What the prices prove, once lowered as far as the demands' distances allow."""
    duals = routes.lowered(prices, routes.packed_shortest(prices)[0])
    found = sweep(instance.conflicts, duals * instance.capacities, effort)
    return Proof(routes.bound(duals, found.weight_bound), duals), found


def sweep(conflicts: ConflictGraph, weights: Floats, effort: int) -> Sweep:
    """A heaviest set, if that takes no more than `effort`."""
    degrees = np.diff(conflicts.indptr)[weights > 0]
    reducing = _EFFORT_PER_CONFLICT * int(degrees.sum())
    if len(degrees) > _MOST_LINKS or reducing > effort:
        return Sweep(np.empty(0, np.int32), math.inf, 0)
    links, left_out = kernel(conflicts, weights)
    if not len(links):
        return Sweep(links, left_out, reducing)
    links = links[_sweep_order(conflicts.subgraph(links))]
    graph, words = conflicts.subgraph(links), len(links) // 64 + 1
    entries, per_step = min(_TABLE_BYTES // (8 * words), 2 * len(links) ** 2), words + 4
    table_size, most_steps = 1 << (entries.bit_length() - 1), (effort - reducing) // per_step
    chosen, weight, steps = russian_dolls(graph.indptr, graph.indices, weights[links], table_size, most_steps)
    return Sweep(np.sort(links[chosen]), weight + left_out, reducing + steps * per_step)


def _sweep_order(graph: ConflictGraph) -> Offsets:
    """An order in which conflicting links are close: each moves to the mean place of its neighbours."""
    matrix = csr_array(
        (np.ones(len(graph.indices)), graph.indices.copy(), graph.indptr.copy()), (len(graph),) * 2
    )
    order, sizes = reverse_cuthill_mckee(matrix, symmetric_mode=True), np.diff(graph.indptr) + 1
    for _ in range(_ORDERING_ROUNDS):
        places = np.argsort(order)
        order = np.argsort((matrix @ places + places) / sizes)
    return order

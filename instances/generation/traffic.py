"""Who sends to whom in a generated network, and how much."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from suite.instances.description import Demand
from suite.instances.draws import Draws

FEWEST_HOPS = 3


def far_pairs(ids: Sequence[str], graph: csr_array, count: int, draws: Draws) -> list[Demand] | None:
    """Distinct demands, uniform among the pairs far enough apart; None if there are too few."""
    size = len(ids)
    if count > size * size or graph.nnz < size:
        return None
    pairs: set[tuple[int, int]] = set()
    for _ in range(100 * count):
        source, target = draws.below(size), draws.below(size)
        if np.isinf(dijkstra(graph, indices=source, limit=FEWEST_HOPS - 1)[target]):
            pairs.add((source, target))
        if len(pairs) == count:
            # Sorted, so that the same demands in another order are not another instance.
            return [Demand(ids[source], ids[target]) for source, target in sorted(pairs)]
    return None


def to_gateways(ids: Sequence[str], count: int, equal_loads: bool, draws: Draws) -> list[Demand]:
    """`count` nodes, chosen uniformly, are gateways, and every other node sends to any of them."""
    chosen: set[int] = set()
    while len(chosen) < count:
        chosen.add(draws.below(len(ids)))
    gateways = tuple(ids[node] for node in sorted(chosen))
    senders = [name for node, name in enumerate(ids) if node not in chosen]
    return [Demand(sender, gateways, 1.0 if equal_loads else _load(draws)) for sender in senders]


def _load(draws: Draws) -> float:
    """A load from 1/16 to 4, with a mean near 1.

    A product of dice is roughly log-normal, and needs no `exp`, whose last bit differs between CPUs.
    """
    return math.prod(1 + draws.below(4) for _ in range(3)) / 16

"""What the demands pay at a proof's prices, by scipy's shortest paths and not by the solvers' own."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from suite.instances.arrays import Floats
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged


def total_distance(instance: Instance, prices: Floats) -> float:
    """The sum of each demand's weight times its distance. Parallel links must have one price."""
    (first,), size = np.diff(instance.pairs, prepend=-1).nonzero(), len(instance.nodes)
    tails, heads = instance.links[first].T
    terminals, ends, total = instance.terminals, instance.demand_ends, 0.0
    # A demand is searched from the end that more demands share.
    sharing = [np.bincount(side)[side] for side in ends.T]
    from_target = sharing[1] > sharing[0]
    for side, arcs in enumerate([(tails, heads), (heads, tails)]):
        graph = csr_array((prices[first], arcs), shape=(size, size))  # A stored zero is an arc.
        (demands,) = (from_target == side).nonzero()
        roots, root_of = np.unique(ends[demands, side], return_inverse=True)
        for root, own in zip(roots, Ragged.grouped(root_of, demands, len(roots)).rows(), strict=True):
            distances = dijkstra(graph, indices=terminals.row(root), min_only=True)
            far_ends = terminals.taken(ends[own, 1 - side])
            nearest = np.minimum.reduceat(distances[far_ends.members], far_ends.starts[:-1])
            total += float(nearest @ instance.demand_weights[own])
    return total

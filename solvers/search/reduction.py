"""Shrinks the problem of the heaviest set before an exact search."""

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.bitsets import needed_links

_NEGLIGIBLE = 1e-11


def reduced(conflicts: ConflictGraph, weights: Floats) -> tuple[Ints, float]:
    """The links worth searching, and the most that the others could add to the heaviest set among them."""
    counted = weights > max(_NEGLIGIBLE * weights.max(), 0)
    links = np.flatnonzero(counted).astype(np.int32)
    graph = conflicts.subgraph(links)
    needed = needed_links(graph.indptr, graph.indices, weights[links])
    return links[needed], float(np.maximum(weights[~counted], 0).sum())

"""Shrinks the problem of the heaviest set before an exact search."""

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.bitsets import needed_links

_NEGLIGIBLE = 1e-11


def reduced(conflicts: ConflictGraph, weights: Floats, pairs_only: bool = True) -> tuple[Ints, float]:
    """The links worth searching, and the most that the others could add to the heaviest set among them.

    If only pairs conflict, a link is also dropped when a neighbour can always take its place.
    """
    counted = weights > max(_NEGLIGIBLE * weights.max(), 0)
    links, left_out = np.flatnonzero(counted).astype(np.int32), float(np.maximum(weights[~counted], 0).sum())
    if not conflicts.listed:
        # Of the links that conflict with all others, only the heaviest matters.
        degrees = conflicts.degrees()
        alone = degrees[links] == np.count_nonzero(degrees) - 1
        alone[np.argmax(weights[links] * alone) if alone.any() else []] = False
        links = links[~alone]
    if not pairs_only:
        return links, left_out
    graph = conflicts.subgraph(links)
    return links[needed_links(graph.indptr, graph.indices, weights[links])], left_out

"""Which demands can be routed, and what range would connect one that cannot."""

import math
from bisect import bisect_left

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from suite.instances.arrays import Bools, Floats, Ints
from suite.instances.rules.geometry import lengths
from suite.instances.rules.radio import Radio


def adjacency(links: Ints, nodes: int) -> csr_array:
    """The directed graph of the links."""
    return csr_array((np.ones(len(links)), tuple(links.T)), shape=(nodes, nodes))


def reachable(graph: csr_array, source: int) -> Ints:
    """The nodes that a chain of links leads to, `source` first."""
    return breadth_first_order(graph, source, return_predecessors=False)


def routable(links: Ints, nodes: int, demands: Ints) -> Bools:
    """For each demand, whether a chain of links leads from its source to its target."""
    backwards = adjacency(links[:, ::-1], nodes)
    found = np.zeros(len(demands), bool)
    for target in np.unique(demands[:, 1]):
        here = demands[:, 1] == target
        found[here] = np.isin(demands[here, 0], reachable(backwards, target))
    return found


def connecting_reach(positions: Floats, source: int, target: int) -> float:
    """The least reach that joins two nodes, if all within reach are linked. This is Prim's algorithm."""
    rest = np.delete(np.arange(len(positions)), source)
    axes = positions[rest].T.copy()
    squares = np.full(len(rest), np.inf)
    joined, longest = source, 0.0
    for left in range(len(rest), 0, -1):
        steps = axes[:, :left] - positions[joined][:, None]
        np.minimum(squares[:left], np.einsum("ij,ij->j", steps, steps), out=squares[:left])
        nearest, last = squares[:left].argmin(), left - 1
        joined, longest = rest[nearest], max(longest, squares[nearest])
        if joined == target:
            break
        rest[nearest], squares[nearest], axes[:, nearest] = rest[last], squares[last], axes[:, last]
    return math.sqrt(longest)


def connecting_listed_reach(positions: Floats, links: Ints, demand: Ints) -> float | None:
    """The least reach at which the links within it route the demand; None if all of them do not."""
    spans = lengths(positions, links)
    reaches = np.unique(spans).tolist()

    def suffices(reach: float) -> bool:
        return bool(routable(links[spans <= reach], len(positions), demand[None])[0])

    first = bisect_left(reaches, True, key=suffices)
    return reaches[first] if first < len(reaches) else None


def range_option(radio: Radio, reach: float) -> str:
    """The option that gives this radio the reach, rounded up to centimetres."""
    centimetres = round(100 * reach / radio.stretch)
    centimetres += centimetres / 100 * radio.stretch < reach
    return f"--comm-range {centimetres / 100:.12g}"

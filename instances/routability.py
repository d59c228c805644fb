"""Which demands can be routed, and what range would connect one that cannot."""

import math
from bisect import bisect_left

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order
from scipy.spatial import KDTree

from suite.instances.arrays import Bools, Floats, Ints
from suite.instances.instance import Instance
from suite.instances.rules.geometry import lengths
from suite.instances.rules.radio import Radio


def adjacency(links: Ints, nodes: int) -> csr_array:
    """The directed graph of the links."""
    return csr_array((np.ones(len(links)), tuple(links.T)), shape=(nodes, nodes))


def reachable(graph: csr_array, source: int) -> Ints:
    """The nodes that a chain of links leads to, `source` first."""
    return breadth_first_order(graph, source, return_predecessors=False)


def has_route(instance: Instance, links: Ints | None = None) -> Bools:
    """For each demand, whether a chain of the instance's links, or of these, joins its ends."""
    graph = adjacency(instance.links if links is None else links, len(instance.nodes))
    directed, commodities, terminals = (graph, graph.T.tocsr()), instance.commodities, instance.terminals
    found = np.zeros(len(instance.demands), bool)
    for demands, root, inward in zip(commodities.demands.rows(), *commodities[1:3], strict=True):
        reached = np.zeros(len(instance.nodes), bool)
        for node in terminals.row(root):
            if not reached[node]:
                reached[reachable(directed[int(inward)], node)] = True
        leaves = terminals.taken(commodities.leaves[demands])
        found[demands] = np.logical_or.reduceat(reached[leaves.members], leaves.starts[:-1])
    return found


def remedy(instance: Instance, demand: int, dropped: Ints | None = None) -> str:
    """Why a demand has no route, and what would give it one. `dropped` were left out for their length."""
    radio, positions = instance.radio, instance.positions
    if dropped is not None:
        reach = _connecting_listed_reach(instance, np.concatenate([instance.links, dropped]), demand)
        if reach is not None:
            return f"it needs links that were dropped as too long. {range_option(radio, reach)} connects it"
    listed = not instance.edges.wired.all()
    reach = _connecting_reach(positions, instance.sources(demand), instance.targets(demand))
    if math.isinf(reach):
        return "no chain of the listed links joins them. List more"
    option = range_option(radio, max(reach, radio.reach))
    if radio.rates and not radio.capacity(np.array([radio.reach]))[0] and not listed:
        return "no chain of links that meet a threshold of --rates joins them. Raise --edge-snr"
    if listed:
        return f"no chain of the listed links joins them. List more, or use --ignore-links {option}"
    if reach <= radio.reach:
        return "the links between them have capacity 0. Raise --bandwidth or --edge-snr"
    return f"no chain of links within the reach of {radio.reach:.6g} m joins them. {option} connects it"


def _connecting_reach(positions: Floats, sources: Ints, targets: Ints) -> float:
    """The least reach that joins a source to a target, if all within reach are linked (Prim's algorithm)."""
    placed = np.flatnonzero(~np.isnan(positions[:, 0]))
    sources, wanted = np.intersect1d(sources, placed), set(np.intersect1d(targets, placed).tolist())
    if not len(sources) or not wanted:
        return math.inf
    rest = np.setdiff1d(placed, sources)
    axes = positions[rest].T.copy()
    squares = KDTree(positions[sources]).query(positions[rest])[0] ** 2
    joined, longest = sources[0], 0.0
    for left in range(len(rest), 0, -1):
        steps = axes[:, :left] - positions[joined][:, None]
        np.minimum(squares[:left], np.einsum("ij,ij->j", steps, steps), out=squares[:left])
        nearest, last = squares[:left].argmin(), left - 1
        joined, longest = rest[nearest], max(longest, squares[nearest])
        if joined in wanted:
            break
        rest[nearest], squares[nearest], axes[:, nearest] = rest[last], squares[last], axes[:, last]
    return math.sqrt(longest)


def _connecting_listed_reach(instance: Instance, links: Ints, demand: int) -> float | None:
    """The least reach at which the links within it route the demand; None if all of them do not."""
    spans = np.nan_to_num(lengths(instance.positions, links))
    spans[: len(instance.links)] = 0  # These are links at any reach.
    reaches = np.unique(spans).tolist()

    def suffices(reach: float) -> bool:
        return bool(has_route(instance, links[spans <= reach])[demand])

    first = bisect_left(reaches, True, key=suffices)
    return reaches[first] if first < len(reaches) else None


def range_option(radio: Radio, reach: float) -> str:
    """The option that gives this radio the reach, rounded up to centimetres."""
    centimetres = round(100 * reach / radio.stretch)
    centimetres += centimetres / 100 * radio.stretch < reach
    return f"--comm-range {centimetres / 100:.12g}"

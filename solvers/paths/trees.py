"""The kernels behind `Routes`: a shortest-path tree for each commodity, and what is read from it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from suite.instances.arrays import Bools, Floats, Ints, Offsets

_SMOOTHING_PASSES = 20
_ONE = np.uint64(1)  # Unsigned indices save numba the check for negative ones.
# For a literal True or False, numba would compile the kernel that takes it once more.
_FORWARDS, _BACKWARDS = np.False_, np.True_


class Graph(NamedTuple):
    """Node `v` has the links `leaving[leaving_starts[v]:leaving_starts[v + 1]]`, which lead to `heads`.

    The links that enter a node are held likewise. The rest is the instance's terminals and commodities.
    """

    leaving_starts: Offsets
    leaving: Ints
    heads: Ints
    entering_starts: Offsets
    entering: Ints
    tails: Ints
    links: Ints
    terminal_starts: Offsets
    terminals: Ints
    demand_starts: Offsets
    demands: Ints
    roots: Ints
    inward: Bools
    leaves: Ints


@njit(cache=True, nogil=True)
def distances(graph: Graph, lengths: Floats) -> Floats:
    """Each demand's distance."""
    found = np.empty(len(graph.leaves))
    for commodity in range(len(graph.roots)):
        distance, _, reached = _tree(graph, lengths, commodity)
        for demand in _demands(graph, commodity):
            found[demand] = distance[_leaf(graph, demand, reached)]
    return found


@njit(cache=True)
def paths(graph: Graph, lengths: Floats) -> tuple[Floats, Offsets, Ints]:
    """Each demand's distance, and the paths in the order of `graph.demands`."""
    found, starts = np.empty(len(graph.leaves)), [0]
    members, walked = [np.int32(0)][:0], np.empty(len(graph.leaving_starts), np.int32)
    for commodity in range(len(graph.roots)):
        distance, via, reached = _tree(graph, lengths, commodity)
        inward = int(graph.inward[commodity])
        for demand in _demands(graph, commodity):
            at, hops = _leaf(graph, demand, reached), 0
            found[demand] = distance[at]
            while via[at] >= 0:
                walked[hops], at, hops = via[at], graph.links[via[at], inward], hops + 1
            for hop in range(hops):
                members.append(walked[hop if inward else hops - 1 - hop])
            starts.append(len(members))
    return found, np.array(starts), np.array(members, np.int32)


@njit(cache=True, nogil=True)
def bundled(
    graph: Graph, lengths: Floats, bundle_starts: Offsets, bundles: Ints, of_demand: Ints, weights: Floats
) -> tuple[Floats, Offsets, Ints, Floats]:
    """See `Routes.bundled`. The work for a bundle grows with its subtree, not with its paths' lengths."""
    nodes, count = len(graph.leaving_starts) - 1, len(bundle_starts) - 1
    costs, starts = np.zeros(count), np.zeros(count + 1, np.int64)
    members, amounts = [np.int32(0)][:0], [0.0][:0]
    seen_by, carried, subtree = np.full(nodes, -1, np.int32), np.zeros(nodes), np.empty(nodes, np.int32)
    commodity, distance, via, reached = -1, carried, seen_by, -1
    for bundle in range(count):
        demands = bundles[bundle_starts[bundle] : bundle_starts[bundle + 1]]
        if of_demand[demands[0]] != commodity:
            commodity = of_demand[demands[0]]
            distance, via, reached = _tree(graph, lengths, int(np.int64(commodity)))
        inward, size = int(graph.inward[commodity]), 0
        for demand in demands:
            at, first = _leaf(graph, demand, reached), size
            costs[bundle] += weights[demand] * distance[at]
            carried[at] += weights[demand]
            while via[at] >= 0 and seen_by[at] != bundle:
                seen_by[at], subtree[size] = bundle, at
                at, size = graph.links[via[at], inward], size + 1
            for k in range((size - first) // 2):  # Each node has to come after its parent.
                subtree[first + k], subtree[size - 1 - k] = subtree[size - 1 - k], subtree[first + k]
        for k in range(size - 1, -1, -1):
            parent = graph.links[via[subtree[k]], inward]
            if via[parent] >= 0:
                carried[parent] += carried[subtree[k]]
        for node in subtree[:size]:
            members.append(via[node])
            amounts.append(carried[node])
            carried[node] = 0.0
        starts[bundle + 1] = len(members)
    return costs, starts, np.array(members, np.int32), np.array(amounts)


@njit(cache=True)
def detours(graph: Graph, lengths: Floats) -> tuple[Floats, Floats]:
    """See `Routes.detours`."""
    found, never = distances(graph, lengths), np.zeros(len(graph.leaving_starts), np.bool_)
    extra, means = np.empty((len(graph.roots), len(lengths))), np.empty(len(graph.roots))
    for commodity in range(len(graph.roots)):
        span, ahead, behind = _marked_ends(graph, commodity, found, np.False_)
        _relax(graph, _FORWARDS, lengths, ahead, np.inf, never)
        _relax(graph, _BACKWARDS, lengths, behind, np.inf, never)
        means[commodity] = found[_demands(graph, commodity)].mean()
        for link in range(len(lengths)):
            through = ahead[graph.links[link, 0]] + lengths[link] + behind[graph.links[link, 1]]
            extra[commodity, link] = max(through - span, 0.0)
    return extra, means


@njit(cache=True, nogil=True)
def lowered(graph: Graph, capacities: Floats, prices: Floats, wanted: Floats) -> Floats:
    """See `Routes.lowered`. The new prices are the steps of a smooth potential for each commodity."""
    starts, links, heads = graph.leaving_starts, graph.leaving, graph.heads
    nodes, never = len(starts) - 1, np.zeros(len(starts), np.bool_)
    pulls, totals = np.empty(len(links)), np.zeros(nodes)
    for node in range(nodes):
        for j in range(starts[node], starts[node + 1]):
            pulls[j] = capacities[links[j]]
            totals[node] += pulls[j]

    needed = np.zeros(len(prices))
    for commodity in range(len(graph.roots)):
        # A node's potential is at most its distance from the source, and at least what the target leaves.
        span, highest, left = _marked_ends(graph, commodity, wanted, np.True_)
        _relax(graph, _FORWARDS, prices, highest, span, never)
        _relax(graph, _BACKWARDS, prices, left, span, never)
        potential = (highest + span - left) / 2
        for _ in range(_SMOOTHING_PASSES):
            for node in range(nodes):
                if totals[node] > 0:
                    least, most, pull = span - left[node], highest[node], 0.0
                    if least < most:
                        for j in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                            pull += pulls[j] * potential[np.uint32(heads[j])]
                    potential[node] = min(max(pull / totals[node], least), most)

        # No step may exceed its link's price. Lowering mends that, as does raising, and so does their mean.
        depth = span - potential
        _relax(graph, _FORWARDS, prices, potential, span, never)
        _relax(graph, _BACKWARDS, prices, depth, span, never)
        potential = (potential - depth) / 2
        for node in range(nodes):
            for j in range(starts[node], starts[node + 1]):
                needed[links[j]] = max(needed[links[j]], potential[heads[j]] - potential[node])
    return needed


@njit(cache=True)
def _marked_ends(
    graph: Graph, commodity: int, found: Floats, capped: np.bool_
) -> tuple[float, Floats, Floats]:
    """The longest distance of the commodity, and where searches from its sources and targets begin.

    A leaf begins with a head start, by as much as its demand is shorter than the longest. Other nodes begin
    at the longest distance if `capped`, and at infinity otherwise.
    """
    span = found[_demands(graph, commodity)].max()
    from_root = np.full(len(graph.leaving_starts) - 1, span if capped else np.inf)
    from_leaves = from_root.copy()
    from_root[_nodes(graph, graph.roots[commodity])] = 0.0
    for demand in _demands(graph, commodity):
        for node in _nodes(graph, graph.leaves[demand]):
            from_leaves[node] = min(from_leaves[node], span - found[demand])
    if graph.inward[commodity]:
        return span, from_leaves, from_root
    return span, from_root, from_leaves


@njit(cache=True)
def _tree(graph: Graph, lengths: Floats, commodity: int) -> tuple[Floats, Ints, int]:
    """Each node's distance from the root, its link towards it, and where a lone demand's search ended."""
    distance = np.full(len(graph.leaving_starts) - 1, np.inf)
    distance[_nodes(graph, graph.roots[commodity])] = 0.0
    stops, demands = np.zeros(len(distance), np.bool_), _demands(graph, commodity)
    if len(demands) == 1:
        stops[_nodes(graph, graph.leaves[demands[0]])] = True
    via, reached = _relax(graph, graph.inward[commodity], lengths, distance, np.inf, stops)
    return distance, via, reached


@njit(cache=True, inline="always")
def _leaf(graph: Graph, demand: int, reached: int) -> int:
    return reached if reached >= 0 else int(graph.terminals[graph.terminal_starts[graph.leaves[demand]]])


@njit(cache=True, inline="always")
def _nodes(graph: Graph, end: int) -> Ints:
    return graph.terminals[graph.terminal_starts[end] : graph.terminal_starts[end + 1]]


@njit(cache=True, inline="always")
def _demands(graph: Graph, commodity: int) -> Ints:
    return graph.demands[graph.demand_starts[commodity] : graph.demand_starts[commodity + 1]]


@njit(cache=True)
def _relax(
    graph: Graph, backwards: np.bool_, lengths: Floats, distance: Floats, ceiling: float, stops: Bools
) -> tuple[Ints, int]:
    """Dijkstra in place, from all nodes under the ceiling. Gives each node's last link, and its stop."""
    starts, links, far = graph.leaving_starts, graph.leaving, graph.heads
    if backwards:
        starts, links, far = graph.entering_starts, graph.entering, graph.tails
    via = np.full(len(distance), -1, np.int32)
    # A tournament: the leaves are the waiting nodes, and each place above holds the nearer of two.
    leaves = 2 << int(np.log2(len(distance)))
    keys, nodes = np.full(2 * leaves, np.inf), np.zeros(2 * leaves, np.uint32)
    for node in range(len(distance)):
        keys[leaves + node] = distance[node] if distance[node] < ceiling else np.inf
        nodes[leaves + node] = node
    for inner in range(leaves - 1, 0, -1):
        _play(keys, nodes, np.uint64(inner))
    while keys[1] < np.inf:
        reached, node = keys[1], nodes[1]
        if stops[node]:
            return via, int(np.int64(node))
        place = np.uint64(leaves + node)
        keys[place] = np.inf
        while place > _ONE:
            place >>= _ONE
            _play(keys, nodes, place)
        for k in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            length, end = reached + lengths[np.uint32(links[k])], np.uint32(far[k])
            if length < distance[end]:
                distance[end], via[end], place = length, links[k], np.uint64(leaves + end)
                while place and (length < keys[place] or (length == keys[place] and end < nodes[place])):
                    keys[place], nodes[place], place = length, end, place >> _ONE
    return via, -1


@njit(cache=True, inline="always")
def _play(keys: Floats, nodes: NDArray[np.uint32], place: np.uint64) -> None:
    left = place + place
    winner = left + np.uint64(keys[left + _ONE] < keys[left])
    keys[place], nodes[place] = keys[winner], nodes[winner]

"""Shifts flow to cheaper paths, so that the squared shortages fall."""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.solvers.frames.pairs import Pairs

WHOLE = 1e-12
"""A load that exceeds a whole number of slots by so little needs no further one."""
_RESIDUE = 1e-12


class Graph(NamedTuple):
    """The pairs, which a commodity follows from its leaves to its root: forwards if it is inward."""

    ends: Ints
    starts: Offsets
    """Row `side * nodes + v` of `members` has the pairs that leave node `v` (side 0) or enter it (1)."""
    members: Ints
    root_starts: Offsets
    roots: Ints
    inward: Bools

    @classmethod
    def of(cls, pairs: Pairs, candidates: Bools) -> Graph:
        """The graph of the candidates, in the numbering of all pairs."""
        network, nodes, (kept,) = pairs.network, len(pairs.network.nodes), np.nonzero(candidates)
        rows = network.links[kept] + np.array([0, nodes])
        around = Ragged.grouped(rows.ravel(), kept.repeat(2), 2 * nodes)
        roots = network.terminals.taken(network.commodities.roots)
        return cls(network.links, *around, *roots, network.commodities.inward)


@njit(cache=True)
def shift_flows(
    graph: Graph,
    commodities: Offsets,
    flows: Floats,
    airtime: Floats,
    shortage: Floats,
    base: float,
    rng: np.random.Generator,
) -> None:
    """Moves each of the commodities towards its tree of shortest paths. Flows and shortages change in place.

    A unit of flow adds `airtime` to a pair's shortage.
    """
    nodes = (len(graph.starts) - 1) // 2
    old, new = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    marks, visits, mark = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), 0
    for commodity in commodities:
        flow, side = flows[commodity], 1 - int(graph.inward[commodity])
        roots = graph.roots[graph.root_starts[commodity] : graph.root_starts[commodity + 1]]
        via = _tree(graph, side, roots, airtime * (np.maximum(shortage, 0) + base))
        for first in _used_in_random_order(flow, rng):
            start = graph.ends[first, side]
            if via[start] == first or flow[first] <= 0:
                continue
            mark, node, length = mark + 1, start, 0
            while via[node] >= 0:
                new[length], node = via[node], graph.ends[via[node], 1 - side]
                marks[node], length = mark, length + 1
            # Follow the flow until it meets the tree's path, a root, or itself.
            pair, hops, visits[start] = first, 0, mark
            while pair >= 0:
                old[hops], node = pair, graph.ends[pair, 1 - side]
                hops += 1
                if marks[node] == mark or via[node] < 0 or visits[node] == mark:
                    break
                visits[node], pair = mark, _drawn(graph, side, flow, node, rng)
            if pair < 0:  # Only what rounding has left leads nowhere.
                _send(flow, airtime, shortage, old[hops - 1 : hops], -flow[old[hops - 1]])
                continue
            if visits[node] == mark:
                cycle = old[np.argmax(graph.ends[old[:hops], side] == node) : hops]
                _send(flow, airtime, shortage, cycle, -flow[cycle].min())
                continue
            if marks[node] == mark:
                length = 1 + int(np.argmax(graph.ends[new[:length], 1 - side] == node))
            amount = _best_amount(old[:hops], new[:length], flow[old[:hops]].min(), airtime, shortage, base)
            _send(flow, airtime, shortage, old[:hops], -amount)
            _send(flow, airtime, shortage, new[:length], amount)


@njit(cache=True)
def change_next_hops(
    graph: Graph, moves: Offsets, flows: Floats, airtime: Floats, load: Floats, spare: Floats, base: float
) -> None:
    """For flows that are trees, and stay so. Each move is a commodity and a pair that it uses.

    All that the commodity sends over the pair takes the path on which the squared shortages grow least. A
    pair's shortage is its `load` in whole slots, less its `spare` ones. Flows and loads change in place.
    """
    path = np.empty((len(graph.starts) - 1) // 2, np.int32)
    for commodity, first in moves:
        flow, side = flows[commodity], 1 - int(graph.inward[commodity])
        roots = graph.roots[graph.root_starts[commodity] : graph.root_starts[commodity + 1]]
        amount, pair, hops = flow[first], first, 0
        if amount <= 0:
            continue
        while pair >= 0:
            path[hops], pair = pair, _next_hop(graph, side, flow, graph.ends[pair, 1 - side])
            hops += 1
        _send(flow, airtime, load, path[:hops], -amount)
        start = graph.ends[first, side]
        hops = _cheapest_path(graph, side, start, roots, flow, amount * airtime, load, spare, base, path)
        _send(flow, airtime, load, path[:hops], amount)


@njit(cache=True)
def _cheapest_path(
    graph: Graph,
    side: int,
    start: int,
    roots: Ints,
    flow: Floats,
    added: Floats,
    load: Floats,
    spare: Floats,
    base: float,
    path: Ints,
) -> int:
    """Writes the path from `start` to a root, last hop first, and gives its length. Next hops are kept."""
    distance, via, at_root = np.full(len(path), np.inf), np.empty(len(path), np.int32), np.zeros(len(path))
    distance[start], at_root[roots], waiting = 0.0, True, [(0.0, start)]
    reached, node = heappop(waiting)
    while not at_root[node]:
        if reached <= distance[node]:
            kept = _next_hop(graph, side, flow, node)
            for pair in _around(graph, side, node):
                if kept < 0 or pair == kept:
                    before = max(np.ceil(load[pair] - WHOLE) - spare[pair], 0.0)
                    after = max(max(np.ceil(load[pair] + added[pair] - WHOLE), 1.0) - spare[pair], 0.0)
                    length = reached + (after**2 - before**2) / 2 + base * added[pair]
                    onward = graph.ends[pair, 1 - side]
                    if length < distance[onward]:
                        distance[onward], via[onward] = length, pair
                        heappush(waiting, (length, onward))
        reached, node = heappop(waiting)
    hops = 0
    while node != start:
        path[hops], node = via[node], graph.ends[via[node], side]
        hops += 1
    return hops


@njit(cache=True)
def _next_hop(graph: Graph, side: int, flow: Floats, node: int) -> int:
    for pair in _around(graph, side, node):
        if flow[pair] > 0:
            return pair
    return -1


@njit(cache=True)
def _best_amount(old: Ints, new: Ints, most: float, airtime: Floats, shortage: Floats, base: float) -> float:
    low, high = 0.0, most
    at_low, at_high = (
        _slope(old, new, low, airtime, shortage, base),
        _slope(old, new, high, airtime, shortage, base),
    )
    if at_low >= 0:
        return 0.0
    if at_high <= 0:
        return most
    for _ in range(3):
        middle = low + (high - low) * at_low / (at_low - at_high)
        slope = _slope(old, new, middle, airtime, shortage, base)
        if slope < 0:
            low, at_low = middle, slope
        else:
            high, at_high = middle, slope
    return middle


@njit(cache=True)
def _slope(old: Ints, new: Ints, amount: float, airtime: Floats, shortage: Floats, base: float) -> float:
    slope = 0.0
    for pair in new:
        slope += airtime[pair] * (base + max(shortage[pair] + amount * airtime[pair], 0.0))
    for pair in old:
        slope -= airtime[pair] * (base + max(shortage[pair] - amount * airtime[pair], 0.0))
    return slope


@njit(cache=True)
def _send(flow: Floats, airtime: Floats, shortage: Floats, path: Ints, amount: float) -> None:
    for pair in path:
        change = amount if flow[pair] + amount > _RESIDUE * abs(amount) else -flow[pair]
        flow[pair] += change
        shortage[pair] += change * airtime[pair]


@njit(cache=True, inline="always")
def _around(graph: Graph, side: int, node: int) -> Ints:
    row = side * ((len(graph.starts) - 1) // 2) + node
    return graph.members[graph.starts[row] : graph.starts[row + 1]]


@njit(cache=True)
def _used_in_random_order(flow: Floats, rng: np.random.Generator) -> Offsets:
    """The pairs that have a flow, by Fisher and Yates's shuffle. numba's own takes seconds to compile."""
    pairs, count = np.zeros(len(flow), np.int64), 0
    for pair in range(len(flow)):
        if flow[pair]:
            place = int(rng.random() * (count + 1))
            pairs[count] = pairs[place]
            pairs[place] = pair
            count += 1
    return pairs[:count]


@njit(cache=True)
def _drawn(graph: Graph, side: int, flow: Floats, node: int, rng: np.random.Generator) -> int:
    """One of the node's pairs on that side, by chance in proportion to the flow, or -1."""
    total, drawn = 0.0, -1
    for pair in _around(graph, side, node):
        if flow[pair] > 0:
            total += flow[pair]
            if rng.random() * total <= flow[pair]:
                drawn = pair
    return drawn


@njit(cache=True)
def _tree(graph: Graph, side: int, roots: Ints, lengths: Floats) -> Ints:
    """Each node's first pair on its shortest path to a root."""
    nodes = (len(graph.starts) - 1) // 2
    distance, via = np.full(nodes, np.inf), np.full(nodes, -1, np.int32)
    distance[roots], waiting = 0.0, [(0.0, root) for root in roots]
    while waiting:
        reached, node = heappop(waiting)
        if reached <= distance[node]:
            for pair in _around(graph, 1 - side, node):
                before = graph.ends[pair, side]
                if reached + lengths[pair] < distance[before]:
                    distance[before], via[before] = reached + lengths[pair], pair
                    heappush(waiting, (distance[before], before))
    return via

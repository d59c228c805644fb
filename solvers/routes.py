"""Shortest paths of the demands, and what link prices prove."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.instance import Instance

Adjacency = tuple[Offsets, Ints, Ints]
"""`(starts, links, far ends)`: node `v` has the entries from `starts[v]` to `starts[v + 1]`."""

_SMOOTHING_SWEEPS = 20
_ONE = np.uint64(1)  # Unsigned indices save numba the check for negative ones.


class Routes:
    """Shortest paths over all the links of an instance, under lengths that may be zero or infinite."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._out = _adjacency(instance.links, len(instance.nodes))
        self._in = _adjacency(instance.links[:, ::-1], len(instance.nodes))

    def shortest(self, lengths: Floats) -> tuple[Floats, list[Ints]]:
        """Each demand's distance, and the links of its path from source to target."""
        distances, starts, members = self.packed_shortest(lengths)
        return distances, [members[starts[k] : starts[k + 1]] for k in range(len(distances))]

    def packed_shortest(self, lengths: Floats) -> tuple[Floats, Offsets, Ints]:
        """As `shortest`, with the paths as `starts` and `members`."""
        instance = self._instance
        return _shortest_paths(self._out, instance.links, instance.demands, np.array(lengths, np.float64))

    def bound(self, duals: Floats, weight_bound: float) -> float:
        """An upper bound on the optimum, given that no set weighs more than `weight_bound` at these prices.

        Sending `z` for every demand costs at least `z` times the sum of their distances, and no schedule
        offers capacity worth more than its heaviest set.
        """
        total = float(self.packed_shortest(duals)[0].sum())
        return weight_bound / total if total > 0 else math.inf

    def lowered(self, prices: Floats, distances: Floats) -> Floats:
        """Finite prices, none above `prices`, at which no demand is nearer than `distances`.

        Many prices would do. These spread each demand's distance as evenly over the network as the
        given prices allow, like voltage in a net of resistors.
        """
        instance = self._instance
        return _lowered(self._out, self._in, instance.capacities, instance.demands, prices, distances)


def _adjacency(ends: Ints, nodes: int) -> Adjacency:
    order = np.argsort(ends[:, 0], kind="stable").astype(np.int32)
    return np.searchsorted(ends[order, 0], np.arange(nodes + 1)), order, ends[order, 1].astype(np.int32)


@njit(cache=True)
def _relax(graph: Adjacency, lengths: Floats, distance: Floats, ceiling: float, target: int) -> Ints:
    """Dijkstra in place, from all nodes under the ceiling, until the target. Gives each node's last link."""
    starts, links, far = graph
    via = np.full(len(distance), -1, np.int32)
    # A tournament: the leaves are the waiting nodes, and each place above holds the nearer of two.
    leaves = 2 << int(np.log2(len(distance)))
    keys, nodes = np.full(2 * leaves, np.inf), np.zeros(2 * leaves, np.uint32)
    for node in range(len(distance)):
        keys[leaves + node] = distance[node] if distance[node] < ceiling else np.inf
        nodes[leaves + node] = node
    for inner in range(leaves - 1, 0, -1):
        _play(keys, nodes, np.uint64(inner))
    while keys[1] < np.inf and nodes[1] != target:
        reached, node = keys[1], nodes[1]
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
    return via


@njit(cache=True, inline="always")
def _play(keys: Floats, nodes: NDArray[np.uint32], place: np.uint64) -> None:
    left = place + place
    winner = left + np.uint64(keys[left + _ONE] < keys[left])
    keys[place], nodes[place] = keys[winner], nodes[winner]


@njit(cache=True)
def _shortest_paths(
    graph: Adjacency, links: Ints, demands: Ints, lengths: Floats
) -> tuple[Floats, Offsets, Ints]:
    distances = np.empty(len(demands))
    starts = np.zeros(len(demands) + 1, np.int64)
    members, back = [0][:0], np.empty(len(graph[0]), np.int32)
    distance = np.empty(len(graph[0]) - 1)
    for k in range(len(demands)):
        source, at = int(demands[k, 0]), int(demands[k, 1])
        distance[:] = np.inf
        distance[source] = 0.0
        via = _relax(graph, lengths, distance, np.inf, at)
        distances[k] = distance[at]
        hops = 0
        while via[at] >= 0:
            back[hops], at, hops = via[at], links[via[at], 0], hops + 1
        for hop in range(hops - 1, -1, -1):
            members.append(back[hop])
        starts[k + 1] = len(members)
    return distances, starts, np.array(members).astype(np.int32)


@njit(cache=True)
def _lowered(
    out: Adjacency, into: Adjacency, capacities: Floats, demands: Ints, prices: Floats, distances: Floats
) -> Floats:
    starts, links, heads = out
    nodes, nowhere = len(starts) - 1, len(starts)
    # A node's potential is at most its distance from the source, and at least what the target leaves.
    highest, left = np.empty((len(demands), nodes)), np.empty((len(demands), nodes))
    potentials = np.empty((len(demands), nodes))
    for k, span in enumerate(distances):
        highest[k], left[k] = span, span
        highest[k, demands[k, 0]] = left[k, demands[k, 1]] = 0.0
        _relax(out, prices, highest[k], span, nowhere)
        _relax(into, prices, left[k], span, nowhere)
        for node in range(nodes):
            potentials[k, node] = (highest[k, node] + span - left[k, node]) / 2

    pulls, totals = np.empty(len(links)), np.zeros(nodes)
    for node in range(nodes):
        for j in range(starts[node], starts[node + 1]):
            pulls[j] = capacities[links[j]]
            totals[node] += pulls[j]
    for _ in range(_SMOOTHING_SWEEPS):
        for node in range(nodes):
            for k in range(len(demands) if totals[node] > 0 else 0):
                least, most, pull = distances[k] - left[k, node], highest[k, node], 0.0
                if least < most:
                    for j in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                        pull += pulls[j] * potentials[k, np.uint32(heads[j])]
                potentials[k, node] = min(max(pull / totals[node], least), most)

    needed = np.zeros(len(prices))
    for k, span in enumerate(distances):
        # No step may exceed its link's price. Lowering mends that, as does raising, and so does their mean.
        potential = potentials[k]
        depth = span - potential
        _relax(out, prices, potential, span, nowhere)
        _relax(into, prices, depth, span, nowhere)
        potential = (potential - depth) / 2
        for node in range(nodes):
            for j in range(starts[node], starts[node + 1]):
                needed[links[j]] = max(needed[links[j]], potential[heads[j]] - potential[node])
    return needed

"""Shortest paths of the demands, and what link prices prove."""

import heapq
import math

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.instance import Instance

Adjacency = tuple[Offsets, Ints, Ints]
"""`(starts, links, far ends)`: node `v` has the entries from `starts[v]` to `starts[v + 1]`."""

_SMOOTHING_SWEEPS = 20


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
    heap = [(distance[node], node) for node in range(len(distance)) if distance[node] < ceiling]
    heapq.heapify(heap)
    while heap:
        reached, node = heapq.heappop(heap)
        if node == target:
            break
        if reached > distance[node]:
            continue
        for k in range(starts[node], starts[node + 1]):
            if reached + lengths[links[k]] < distance[far[k]]:
                distance[far[k]], via[far[k]] = reached + lengths[links[k]], links[k]
                heapq.heappush(heap, (distance[far[k]], np.int64(far[k])))  # type: ignore[misc]
    return via


@njit(cache=True)
def _shortest_paths(
    graph: Adjacency, links: Ints, demands: Ints, lengths: Floats
) -> tuple[Floats, Offsets, Ints]:
    distances = np.empty(len(demands))
    starts = np.zeros(len(demands) + 1, np.int64)
    members = [0][:0]
    distance = np.empty(len(graph[0]) - 1)
    for k in range(len(demands)):
        source, at = int(demands[k, 0]), int(demands[k, 1])
        distance[:] = np.inf
        distance[source] = 0.0
        via = _relax(graph, lengths, distance, np.inf, at)
        distances[k] = distance[at]
        while via[at] >= 0:
            members.insert(starts[k], via[at])
            at = links[via[at], 0]
        starts[k + 1] = len(members)
    return distances, starts, np.array(members).astype(np.int32)


@njit(cache=True)
def _lowered(
    out: Adjacency, into: Adjacency, capacities: Floats, demands: Ints, prices: Floats, distances: Floats
) -> Floats:
    starts, links, heads = out
    nodes, nowhere = len(starts) - 1, len(starts)
    needed = np.zeros(len(prices))
    for k in range(len(demands)):
        # A node's potential is at most its distance from the source, and at least what the target leaves.
        span = distances[k]
        highest, left = np.full(nodes, span), np.full(nodes, span)
        highest[demands[k, 0]] = left[demands[k, 1]] = 0.0
        _relax(out, prices, highest, span, nowhere)
        _relax(into, prices, left, span, nowhere)
        potential = (highest + span - left) / 2
        for _ in range(_SMOOTHING_SWEEPS):
            for node in range(nodes):
                pull = total = 0.0
                for j in range(starts[node], starts[node + 1]):
                    pull += capacities[links[j]] * potential[heads[j]]
                    total += capacities[links[j]]
                if total > 0:
                    potential[node] = min(max(pull / total, span - left[node]), highest[node])
        # No step may exceed its link's price. Lowering mends that, as does raising, and so does their mean.
        depth = span - potential
        _relax(out, prices, potential, span, nowhere)
        _relax(into, prices, depth, span, nowhere)
        potential = (potential - depth) / 2
        for node in range(nodes):
            for j in range(starts[node], starts[node + 1]):
                needed[links[j]] = max(needed[links[j]], potential[heads[j]] - potential[node])
    return needed

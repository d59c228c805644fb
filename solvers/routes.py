"""Shortest paths of the demands, and the upper bound that link prices prove."""

import heapq
import math

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.instance import Instance


class Routes:
    """Shortest paths over all the links of an instance, under lengths that may be zero."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._starts = np.searchsorted(instance.links[:, 0], np.arange(len(instance.nodes) + 1))

    def shortest(self, lengths: Floats) -> tuple[Floats, list[Ints]]:
        """Each demand's distance, and the links of its path from source to target."""
        instance = self._instance
        lengths = np.array(lengths, np.float64)
        distances, starts, members = _shortest_paths(self._starts, instance.links, instance.demands, lengths)
        return distances, [members[starts[k] : starts[k + 1]] for k in range(len(distances))]

    def bound(self, duals: Floats, weight_bound: float) -> float:
        """An upper bound on the optimum, given that no set weighs more than `weight_bound` at these prices.

        Sending `z` for every demand costs at least `z` times the sum of their distances, and no schedule
        offers capacity worth more than its heaviest set.
        """
        total = float(self.shortest(duals)[0].sum())
        return weight_bound / total if total > 0 else math.inf


@njit(cache=True)
def _shortest_paths(
    first_link: Offsets, links: Ints, demands: Ints, lengths: Floats
) -> tuple[Floats, Offsets, Ints]:
    nodes = len(first_link) - 1
    distances = np.empty(len(demands))
    starts = np.zeros(len(demands) + 1, np.int64)
    members: list[int] = [np.int32(0) for _ in range(0)]  # type: ignore[misc]
    distance, via = np.empty(nodes), np.empty(nodes, np.int32)
    for k in range(len(demands)):
        source, target = int(demands[k, 0]), int(demands[k, 1])
        distance[:] = np.inf
        distance[source] = 0.0
        heap = [(0.0, np.int64(source))]
        while heap:
            reached, node = heapq.heappop(heap)
            if node == target:
                break
            if reached > distance[node]:
                continue
            for link in range(first_link[node], first_link[node + 1]):
                head = links[link, 1]
                if reached + lengths[link] < distance[head]:
                    distance[head], via[head] = reached + lengths[link], link
                    heapq.heappush(heap, (distance[head], np.int64(head)))
        distances[k] = distance[target]
        at = target
        while at != source and distances[k] < np.inf:
            members.append(via[at])
            at = links[via[at], 0]
        starts[k + 1] = len(members)
    paths = np.array(members, np.int32)
    for k in range(len(demands)):
        paths[starts[k] : starts[k + 1]] = paths[starts[k] : starts[k + 1]][::-1].copy()
    return distances, starts, paths

"""Shortest paths of the demands, and what link prices prove."""

import math

import numpy as np

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.paths import trees


class Routes:
    """Shortest paths over all the links of an instance, under lengths that may be zero or infinite.

    A path leads from the nearest of a demand's sources to the nearest of its targets. Demands that share an
    end share one search.
    """

    def __init__(self, instance: Instance) -> None:
        self._instance, nodes, commodities = instance, len(instance.nodes), instance.commodities
        self._graph = trees.Graph(
            *_adjacency(instance.links, nodes),
            *_adjacency(instance.links[:, ::-1], nodes),
            instance.links,
            *instance.terminals,
            *commodities.demands,
            commodities.roots,
            commodities.inward,
            commodities.leaves,
        )

    def shortest(self, lengths: Floats) -> tuple[Floats, list[Ints]]:
        """Each demand's distance, and the links of its path from source to target."""
        distances, starts, members = self.packed_shortest(lengths)
        return distances, Ragged(starts, members).rows()

    def packed_shortest(self, lengths: Floats) -> tuple[Floats, Offsets, Ints]:
        """As `shortest`, with the paths as `starts` and `members`."""
        distances, starts, members = trees.paths(self._graph, self._per_link(lengths))
        commodities = self._instance.commodities
        if commodities.shared:  # The paths come commodity by commodity.
            return distances, *Ragged(starts, members).taken(np.argsort(commodities.demands.members))
        return distances, starts, members

    def distances(self, lengths: Floats) -> Floats:
        """Each demand's distance."""
        return trees.distances(self._graph, self._per_link(lengths))

    def total_distance(self, lengths: Floats) -> float:
        """The demands' distances times their weights, added up: what an objective of 1 costs."""
        return float((self.distances(lengths) * self._instance.demand_weights).sum())

    def bundled(self, lengths: Floats, bundles: Ragged) -> tuple[Floats, Offsets, Ints, Floats]:
        """For each bundle of demands, its `total_distance`, and the links that it uses with their flows.

        A bundle lies within one commodity, and the bundles of a commodity follow one another.
        """
        weights, of_demand = self._instance.demand_weights, self._instance.commodities.of_demand
        return trees.bundled(self._graph, self._per_link(lengths), *bundles, of_demand, weights)

    def detours(self, lengths: Floats) -> tuple[Floats, Floats]:
        """By how much a path grows at least if it must use a link, and the mean distance, by commodity."""
        return trees.detours(self._graph, self._per_link(lengths))

    def bound(self, duals: Floats, weight_bound: float) -> float:
        """An upper bound on the optimum, given that no set weighs more than `weight_bound` at these prices.

        An objective of `z` costs at least `z` times the total distance, and no schedule offers capacity
        worth more than its heaviest set. Every maximal set holds the wired links, so they count in that.
        """
        total = self.total_distance(duals)
        return weight_bound / total if total > 0 else math.inf

    def lowered(self, prices: Floats, distances: Floats) -> Floats:
        """Finite prices, none above `prices`, at which no demand is nearer than `distances`.

        Many prices would do. These spread each demand's distance as evenly over the network as the
        given prices allow, like voltage in a net of resistors.
        """
        return trees.lowered(self._graph, self._instance.capacities, self._per_link(prices), distances)

    def _per_link(self, lengths: Floats) -> Floats:
        """The kernels check nothing, and plugins call these methods."""
        array = np.array(lengths, np.float64)
        if array.shape != self._instance.capacities.shape:
            raise ValueError(f"Expected a length for each of {len(self._instance.links)} links.")
        return array


def _adjacency(ends: Ints, nodes: int) -> tuple[Offsets, Ints, Ints]:
    starts, links = Ragged.grouped(ends[:, 0], np.arange(len(ends)), nodes)
    return starts, links, ends[links, 1].astype(np.int32)

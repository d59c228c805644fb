"""The network as a frame's routes see it: one link for each pair of nodes, which pools all of its links."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from suite.instances import limits
from suite.instances.arrays import Floats, Indices, Ints, packed
from suite.instances.commodities import Commodities
from suite.instances.flows import Flows, flow_matrix
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.solution import Solution
from suite.solvers.paths.decomposition import split_by_demand
from suite.solvers.routes import Routes

_TRICKLE = 1e-6


class Pairs:
    """Flows have a row for each commodity of `network`, and a column for each pair."""

    def __init__(self, instance: Instance, single_path: bool = False) -> None:
        self.instance, self.single_path = instance, single_path
        self.starts = np.append(np.flatnonzero(np.diff(instance.pairs, prepend=-1)), len(instance.links))
        """Pair `p` has the links from `starts[p]` up to `starts[p + 1]`."""
        first = self.starts[:-1]
        self.wired = np.add.reduceat(instance.capacities * instance.wired, first)
        """The rate of each pair's cable, or 0."""
        self.fastest = np.maximum.reduceat(instance.capacities * ~instance.wired, first)
        """The rate of each pair's fastest radio link, or 0."""
        self.unit = np.where(self.fastest > 0, self.fastest, self.wired)
        """The rate by which a pair's load is counted in slots."""

        parts = {field.name: getattr(instance, field.name) for field in fields(instance)}
        parts |= {name: parts[name][first] for name in ("links", "channels", "thresholds")}
        parts["capacities"] = self.wired + self.fastest
        self.network = _ByDestination(**parts) if single_path else Instance(**parts)
        """It is for routing alone: its conflicts mean nothing."""
        if single_path:
            self.network = _with_single_leaves(self.network)
            what = "flows for single paths (destinations times links)"
            count = len(self.network.commodities.roots) * len(first)
            limits.require_at_most(count, limits.MOST_FLOWS, what, "choose fewer demands")
        self.routes = Routes(self.network)

    def __len__(self) -> int:
        return len(self.wired)

    def supply(self, slots: Sequence[Ints]) -> Floats:
        """What each pair can carry in a frame, in Mbit/s."""
        links = packed(slots)[1]
        rates = self.instance.capacities[links] / len(slots)
        return self.wired + np.bincount(self.instance.pairs[links], rates, len(self))

    def starved(self, supply: Floats) -> Indices:
        """The demands that have no path over pairs with a supply."""
        return np.flatnonzero(np.isinf(self.routes.distances(np.where(supply > 0, 1.0, np.inf))))

    def starved_by(self, flows: Floats, slots: Sequence[Ints]) -> Indices:
        """The demands that have no path over the slots, or else those whose flows lack a slot."""
        supply = self.supply(slots)
        if len(starved := self.starved(supply)):
            return starved
        return np.flatnonzero(split_by_demand(self.network, csr_array(flows), 1.0)[0] @ (supply == 0))

    def by_commodity(self, flows: Flows) -> Floats:
        """Adds up flows that have a row per demand, and a column per link of the instance or per pair."""
        entries, of_demand = flow_matrix(flows).tocoo(), self.network.commodities.of_demand
        pairs = entries.col if flows.shape[1] == len(self) else self.instance.pairs[entries.col]
        places, shape = (of_demand[entries.row], pairs), (of_demand.max() + 1, len(self))
        return csr_array((entries.data, places), shape=shape).toarray()

    def flows_like(self, solution: Solution) -> Floats:
        """Flows that give each demand its weight, on the solution's routes as far as its ends are ours."""
        if self.network.demand_ends is self.instance.demand_ends:
            return self.by_commodity(solution.flows) / solution.objective
        traffic = np.bincount(self.instance.pairs, solution.flows.sum(axis=0))
        return self.shortest_flows(1 / (traffic + _TRICKLE * traffic.max()))

    def heaviest_trees(self, flows: Floats) -> Floats | None:
        """For each commodity, the tree that keeps to its heaviest flows, or None if they miss a demand."""
        commodities, trees = self.network.commodities, np.zeros(flows.shape)
        for commodity, flow in enumerate(flows):
            lengths = np.divide(1, flow, out=np.full(len(flow), np.inf), where=flow > 0)
            costs, _, members, amounts = self.routes.bundled(
                lengths, commodities.demands.taken(np.array([commodity]))
            )
            if np.isinf(costs[0]):
                return None
            trees[commodity, members] = amounts
        return trees

    def shortest_flows(self, lengths: Floats) -> Floats:
        """Each demand's weight on its shortest path. Within a commodity, the paths form a tree."""
        commodities = self.network.commodities
        _, starts, members, amounts = self.routes.bundled(lengths, commodities.demands)
        return csr_array((amounts, members, starts), shape=(len(commodities.roots), len(self))).toarray()


class _ByDestination(Instance):
    """All demands to one destination form a commodity, so that its tree gives a node one next hop to it.

    Of the others, those that leave one source share a tree. The two ends of a lone demand may swap roles, so
    that the one with several nodes is the root.
    """

    @cached_property
    def commodities(self) -> Commodities:
        count, (sources, targets) = len(self.terminals.starts) - 1, self.demand_ends.T
        inward = (np.bincount(targets)[targets] > 1) | (np.diff(self.terminals.starts)[targets] > 1)
        groups = np.where(inward, targets, count + sources)
        _, first, of_demand = np.unique(groups, return_index=True, return_inverse=True)
        roots, leaves = np.where(inward, targets, sources), np.where(inward, sources, targets)
        demands = Ragged.grouped(of_demand, np.arange(len(groups)), len(first))
        return Commodities(demands, roots[first], inward[first], leaves, of_demand.astype(np.int32))


def _with_single_leaves(network: Instance) -> Instance:
    """A demand that may start at several nodes, none of which is a root, starts at the nearest."""
    commodities, terminals = network.commodities, network.terminals
    (open_ended,) = np.nonzero(np.diff(terminals.starts)[commodities.leaves] > 1)
    if not len(open_ended):
        return network
    parts = {field.name: getattr(network, field.name) for field in fields(network)}
    _, starts, links = Routes(Instance(**parts)).packed_shortest(1 / network.capacities)
    nearest = network.links[links[starts[open_ended]], 0]
    ends = network.demand_ends.copy()
    ends[open_ended, 0] = len(terminals.starts) - 1 + np.arange(len(nearest))
    more = Ragged(np.arange(len(nearest) + 1), nearest)
    return replace(network, terminals=terminals.joined(more), demand_ends=ends)

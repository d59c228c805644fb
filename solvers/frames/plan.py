"""Slots with the routes that they carry, and how they become a solution."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints
from suite.instances.files.solution_files import over_links
from suite.instances.flows import as_flows
from suite.instances.solution import Solution
from suite.solvers.frames.pairs import Pairs
from suite.solvers.paths.decomposition import split_by_demand


@dataclass(frozen=True, eq=False)
class Plan:
    """A frame while it is being made."""

    slots: Sequence[Ints]
    """The radio links of each slot."""
    flows: Floats
    """They give each demand its weight, whatever the slots can carry."""
    throughput: float
    """The multiple of the flows that fits. It is 0 if a pair that they use has no slot."""

    @classmethod
    def of(cls, pairs: Pairs, slots: Sequence[Ints], flows: Floats) -> Plan:
        """The plan with its throughput."""
        return cls(slots, flows, _times_fitting(flows.sum(axis=0), pairs.supply(slots)))


def better(one: Plan, other: Plan | None) -> Plan:
    """The plan of more throughput, or the first."""
    return other if other and other.throughput > one.throughput else one


def as_solution(pairs: Pairs, plan: Plan, upper_bound: float | None) -> tuple[list[Ints], Solution]:
    """The slots without the links that carry nothing, and the same as a solution."""
    instance, slots = pairs.instance, list(plan.slots)
    flows, objective = csr_array((len(instance.demands), len(pairs))), 0.0
    if plan.throughput > 0:
        flows, missing = split_by_demand(pairs.network, csr_array(plan.flows), 1.0)
        load = flows.sum(axis=0)
        times = _times_fitting(load, pairs.supply(slots))
        flows, objective = flows * times, times * float((1 - missing / instance.demand_weights).min())
        on_air = load * times > pairs.wired
        slots = [links[on_air[instance.pairs[links]]] for links in slots]
    counts = Counter(tuple(links.tolist()) for links in slots if len(links))
    sets, shares = [np.array(links, np.int32) for links in counts], np.array([*counts.values()]) / len(slots)
    flows = as_flows(over_links(instance, flows, sets, shares))
    return slots, Solution(objective, sets, shares, flows, upper_bound)


def _times_fitting(load: Floats, supply: Floats) -> float:
    return float((supply[load > 0] / load[load > 0]).min())

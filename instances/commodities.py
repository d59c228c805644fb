"""Groups the demands that share an end, so that they share a shortest-path tree and flow variables."""

from typing import NamedTuple

import numpy as np

from suite.instances.arrays import Bools, Ints
from suite.instances.ragged import Ragged

FEWEST_SHARING = 4
"""Fewer demands gain nothing by sharing, as the search for a single one can stop at its target."""


class Commodities(NamedTuple):
    """Each demand is in one commodity. Ends are rows of the instance's `terminals`.

    The shared end is the commodity's root, and a demand's other end is its leaf. A demand that is alone
    has its source as the root. In a commodity of several, each leaf is one node, so any flow with the
    right net outflows can be split into a flow for each demand.
    """

    demands: Ragged
    roots: Ints
    inward: Bools
    """Whether the traffic flows towards the root."""
    leaves: Ints
    """For each demand."""
    of_demand: Ints

    @property
    def shared(self) -> bool:
        """Whether any commodity has several demands."""
        return len(self.roots) < len(self.leaves)


def commodities_of(terminals: Ragged, ends: Ints) -> Commodities:
    """A demand joins the larger of the groups at its two ends. Commodities are in the order of demands."""
    count, (sources, targets) = len(terminals.starts) - 1, ends.T
    one_node = np.diff(terminals.starts) == 1
    to_target = np.bincount(targets[one_node[sources]], minlength=count)[targets] * one_node[sources]
    from_source = np.bincount(sources[one_node[targets]], minlength=count)[sources] * one_node[targets]
    inward = to_target >= from_source

    group = np.where(inward, targets, count + sources).astype(np.int64)
    alone = np.maximum(to_target, from_source) < FEWEST_SHARING
    group[alone] = 2 * count + np.flatnonzero(alone)
    alone |= np.bincount(group)[group] < FEWEST_SHARING
    group[alone] = 2 * count + np.flatnonzero(alone)
    inward &= ~alone

    _, first, place = np.unique(group, return_index=True, return_inverse=True)
    first, of_demand = np.unique(first[place], return_inverse=True)
    roots, leaves = np.where(inward, targets, sources), np.where(inward, sources, targets)
    demands = Ragged.grouped(of_demand, np.arange(len(ends)), len(first))
    return Commodities(demands, roots[first], inward[first], leaves, of_demand.astype(np.int32))

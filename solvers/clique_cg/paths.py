"""A routing: the demands' traffic, split over paths.

Where thousands of demands share an end, neighbours travel together as a bundle, and a "path" is the tree of
their shortest paths. Mixtures of such trees reach every routing, at the cost of a few hundred demands.
"""

import copy
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.routes import Routes

_PATIENCE = 5
"""A path is dropped when it has carried nothing while its commodity had this many searches."""
_TIE_BREAK = 1e-9
_BUNDLES, _BUNDLES_PER_ROOT, _MOST_BUNDLES = 40, 8, 600


class Paths(NamedTuple):
    """As `Ragged`, with the flow on each link when the path carries its whole bundle at an objective of 1."""

    starts: Offsets
    members: Ints
    amounts: Floats

    def costs(self, prices: Floats) -> Floats:
        """What each path pays at these link prices."""
        return _costs(*self, prices)

    def traffic(self, parts: Floats, links: int) -> Floats:
        """The flow on each link if each path carries this part of its bundle."""
        return _traffic(*self, parts, links)

    def renumbered(self, places: Ints) -> Paths:
        """With `places[link]` for each link. All of them have a place."""
        return self._replace(members=places[self.members])

    def within(self, places: Ints) -> Paths:
        """As `renumbered`, less the links whose place is negative."""
        inside = Ragged(self.starts, self.members).renumbered(places)
        return Paths(*inside, self.amounts[places[self.members] >= 0])


class Routing:
    """It starts on the paths of least airtime. Path `p` carries `parts[p]` of the bundle `bundles[p]`.

    With `searches`, only so many commodities get new paths in a round, in turn.
    """

    def __init__(self, instance: Instance, searches: int | None = None) -> None:
        self.routes, self._instance = Routes(instance), instance
        self._airtime = 1 / instance.capacities
        self._demands = _bundles(instance, self.routes)
        commodities = instance.commodities
        self._commodities = commodities.of_demand[self._demands.members[self._demands.starts[:-1]]]
        self.turns = max(round(len(commodities.roots) / searches), 1) if searches else 1
        """After how many rounds each commodity has had a search."""
        self._rounds = 0
        costs, self.paths = self._shortest(self._airtime, self._demands)
        self.bundles, self.parts = np.arange(len(costs)), np.ones(len(costs))
        self.unit = 1 / float(costs.sum())
        """The objective of sending one link at a time along these paths."""
        self._idle = np.zeros(len(costs), np.int64)

    def traffic(self) -> Floats:
        """The flow on each link at an objective of 1."""
        return self.paths.traffic(self.parts, len(self._airtime))

    def by_commodity(self) -> csr_array:
        """`traffic`, with a row per commodity."""
        commodities, hops = self._instance.commodities, np.diff(self.paths.starts)
        rows = self._commodities[self.bundles]
        rates = np.repeat(self.parts, hops) * self.paths.amounts
        places = np.repeat(rows, hops)[rates > 0], self.paths.members[rates > 0]
        return csr_array((rates[rates > 0], places), shape=(len(commodities.roots), len(self._airtime)))

    def by_bundle(self) -> Floats:
        """`traffic`, as a plain array with a row per bundle."""
        flows, hops = (
            np.zeros((len(self._demands.starts) - 1, len(self._airtime))),
            np.diff(self.paths.starts),
        )
        places = np.repeat(self.bundles, hops), self.paths.members
        np.add.at(flows, places, np.repeat(self.parts, hops) * self.paths.amounts)
        return flows

    def copy(self) -> Routing:
        twin = copy.copy(self)
        twin.parts = self.parts.copy()  # the one array that changes in place
        return twin

    def shuffled(self, rng: np.random.Generator) -> Offsets:
        """The paths by bundle, and otherwise in a random order."""
        return np.lexsort((rng.random(len(self.bundles)), self.bundles))

    def renew(self, prices: Floats) -> float:
        """Adds the shortest paths and drops those long unused. Returns the new paths' total distance.

        The prices should make that of all demands about 1. Ties go to the path of least airtime.
        """
        lengths = prices + _TIE_BREAK * self.unit * self._airtime
        (due,) = np.nonzero(self._commodities % self.turns == self._rounds % self.turns)
        self._rounds += 1
        costs, shortest = self._shortest(
            lengths, self._demands.taken(due) if self.turns > 1 else self._demands
        )
        known = np.full(len(self._commodities), np.inf)
        np.minimum.at(known, self.bundles, self.paths.costs(lengths))
        self._idle = np.where(self.parts > 0, 0, self._idle + 1)
        keep = np.concatenate([self._idle < _PATIENCE * self.turns, costs < known[due] * (1 - 1e-12)])
        nothing = np.zeros(len(costs), np.int64)
        self.paths = Paths(*_joined(self.paths, shortest, keep))
        self.bundles = np.concatenate([self.bundles, due])[keep]
        self.parts = np.concatenate([self.parts, np.zeros(len(costs))])[keep]
        self._idle = np.concatenate([self._idle, nothing])[keep]
        return float(costs.sum())

    def _shortest(self, lengths: Floats, bundles: Ragged) -> tuple[Floats, Paths]:
        costs, starts, members, amounts = self.routes.bundled(lengths, bundles)
        return costs, Paths(starts, members, amounts)


def _bundles(instance: Instance, routes: Routes) -> Ragged:
    """The demands of each bundle. They are neighbours in a depth-first order of the quickest paths."""
    commodities, demands = instance.commodities, instance.commodities.demands
    sizes = np.diff(demands.starts)
    root_nodes = int(np.diff(instance.terminals.starts)[commodities.roots[sizes > 1]].sum())
    most = min(_BUNDLES + _BUNDLES_PER_ROOT * root_nodes, _MOST_BUNDLES)
    size = -(-int(sizes[sizes > 1].sum()) // most)
    if size <= 1:
        return Ragged(np.arange(len(demands.members) + 1), demands.members)
    # Sorting paths as words, read from the root, gives a depth-first order.
    inward, paths = commodities.inward[commodities.of_demand], routes.shortest(1 / instance.capacities)[1]
    words = [(path[::-1] if turn else path).tobytes() for path, turn in zip(paths, inward, strict=True)]
    order = [demand for row in demands.rows() for demand in sorted(row.tolist(), key=words.__getitem__)]
    place = np.arange(len(order)) - np.repeat(demands.starts[:-1], sizes)
    return Ragged(np.append(np.flatnonzero(place % size == 0), len(order)), np.array(order, np.int32))


@njit(cache=True)
def _costs(starts: Offsets, members: Ints, amounts: Floats, prices: Floats) -> Floats:
    costs = np.zeros(len(starts) - 1)
    for path in range(len(costs)):
        total = 0.0
        for k in range(starts[path], starts[path + 1]):
            total += prices[members[k]] * amounts[k]
        costs[path] = total
    return costs


@njit(cache=True)
def _traffic(starts: Offsets, members: Ints, amounts: Floats, parts: Floats, links: int) -> Floats:
    traffic = np.zeros(links)
    for path, part in enumerate(parts):
        if part:
            for k in range(starts[path], starts[path + 1]):
                traffic[members[k]] += part * amounts[k]
    return traffic


@njit(cache=True)
def _joined(first: Paths, second: Paths, keep: Bools) -> tuple[Offsets, Ints, Floats]:
    """The paths of both, where `keep` is true."""
    room = len(first.members) + len(second.members)
    starts, members, amounts = np.zeros(keep.sum() + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    seen = kept = count = 0
    for paths in (first, second):
        for path in range(len(paths.starts) - 1):
            if keep[seen]:
                for k in range(paths.starts[path], paths.starts[path + 1]):
                    members[count], amounts[count] = paths.members[k], paths.amounts[k]
                    count += 1
                kept += 1
                starts[kept] = count
            seen += 1
    return starts, members[:count], amounts[:count]

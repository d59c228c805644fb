"""Max-weight scheduling on queue differences (Tassiulas and Ephremides), as a fluid model.

Sources admit traffic in inverse proportion to their backlog, which is congestion control for a logarithmic
utility. Two usual additions speed it up: the queues start at the distance from the destination, since
filling them from empty would take most of the run, and they have momentum. So they are counters that steer
the sets, and only the traffic that links really moved goes into a solution.

A commodity with one source and many targets runs *mirrored*: its queues move against the links, from the
targets to the source. So each commodity needs just one queue at a node.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.solvers.rivals.averaging import Averaging, Epoch
from suite.solvers.rivals.route_colour import coloured_routes

# Chosen on the validation streams.
_FIRST_STEP, _STEP_DECAY = 1.0, 0.77
"""A slot of a link with the median rate moves this many times the queue difference that it starts with."""
_FIRST_MARGIN, _MARGIN_DECAY = 1.5, 0.6
"""An epoch begins by admitting this share more than the best objective, so that the bottlenecks show."""
_MOST_SURGE = 3.0
"""Within an epoch, admission rises to this many times its first rate at most."""
_MOMENTUM, _SPAN = 6.0, 300.0
"""A queue moves on by so many times its mean change over about so many slots."""


class Backpressure(Averaging):
    """Each node has a queue for each commodity, and a link weighs its rate times its largest difference."""

    name = "backpressure"

    def setup(self) -> None:
        super().setup()
        network, commodities = self.pairs.network, self.instance.commodities
        self._mirrored = ~commodities.inward & (np.diff(commodities.demands.starts) > 1)
        ends = network.demand_ends.T
        entries, exits = np.where(self._mirrored[commodities.of_demand], ends[::-1], ends)
        one_demand = commodities.demands.members[commodities.demands.starts[:-1]]
        self._entries, self._exits = (
            network.terminals.taken(entries),
            network.terminals.taken(exits[one_demand]),
        )

        self._median_rate, nodes = np.median(network.capacities), len(network.nodes)
        onward = csr_array((self._median_rate / network.capacities, tuple(network.links.T)), (nodes, nodes))
        self._queues = np.empty((len(one_demand), nodes))
        for commodity, exits in enumerate(self._exits.rows()):
            from_exits = onward if self._mirrored[commodity] else onward.T
            self._queues[commodity] = dijkstra(from_exits, indices=exits, min_only=True)
        self._smoothed = self._queues.copy()
        self._first_objective = next(coloured_routes(self.pairs)).objective

    def epoch(self, slots: int, number: int, best: float) -> Epoch:
        instance, pairs, queues = self.instance, self.pairs, self._queues
        duration = _FIRST_STEP * _STEP_DECAY**number / self._median_rate
        first_amount = (
            duration * max(best, self._first_objective) * (1 + _FIRST_MARGIN * _MARGIN_DECAY**number)
        )
        demands = *self._entries, instance.commodities.of_demand, instance.demand_weights
        ends, mirrored = pairs.network.links, self._mirrored
        rates = instance.pairs, instance.capacities, pairs.wired
        moved, price_sums = np.zeros((len(queues), len(pairs))), np.zeros(len(pairs))
        sets, admitted, amount = [], 0.0, first_amount
        first_backlog = _admit(*demands, 0.0, queues)
        for _ in range(slots):
            backlog = _admit(*demands, amount, queues)
            admitted += amount
            amount = first_amount * first_backlog / max(backlog, first_backlog / _MOST_SURGE)
            prices, served = _differences(ends, mirrored, queues)
            sets.append(self.heavy_set(prices))
            _forward(ends, mirrored, served, sets[-1], *rates, duration, *self._exits, queues, moved)
            price_sums += prices
            _add_momentum(queues, self._smoothed)
        return Epoch(sets, np.full(slots, duration), moved, admitted, price_sums / slots)


@njit(cache=True)
def _admit(
    starts: Offsets, entries: Ints, of_demand: Ints, weights: Floats, amount: float, queues: Floats
) -> float:
    """Adds each demand's weight times the amount to its shortest entry queue. Gives those queues' backlog."""
    backlog = 0.0
    for demand, commodity in enumerate(of_demand):
        queue, shortest = queues[commodity], entries[starts[demand]]
        for node in entries[starts[demand] : starts[demand + 1]]:
            if queue[node] < queue[shortest]:
                shortest = node
        backlog += weights[demand] * queue[shortest]
        queue[shortest] += weights[demand] * amount
    return backlog


@njit(cache=True)
def _differences(ends: Ints, mirrored: Bools, queues: Floats) -> tuple[Floats, Ints]:
    """For each pair, its largest queue difference and that commodity. A dead end has an infinite queue."""
    largest, served = np.zeros(len(ends)), np.zeros(len(ends), np.int32)
    for commodity in range(len(queues)):
        side, queue = int(mirrored[commodity]), queues[commodity]
        for pair in range(len(ends)):
            # Unsigned, so that numba need not check for negative indices.
            difference = queue[np.uint32(ends[pair, side])] - queue[np.uint32(ends[pair, 1 - side])]
            better = (difference > largest[pair]) & (difference < np.inf)
            largest[pair] = difference if better else largest[pair]
            served[pair] = commodity if better else served[pair]
    return largest, served


@njit(cache=True)
def _forward(
    ends: Ints,
    mirrored: Bools,
    served: Ints,
    links: Ints,
    pair_of: Ints,
    rates: Floats,
    wired: Floats,
    duration: float,
    exit_starts: Offsets,
    exits: Ints,
    queues: Floats,
    moved: Floats,
) -> None:
    """The set and the cables send for one slot, or until their two queues are level. Exits are emptied."""
    supply = wired.copy()
    for link in links:
        supply[pair_of[link]] += rates[link]
    for pair, commodity in enumerate(served):
        if supply[pair]:
            side = int(mirrored[commodity])
            tail, head = ends[pair, side], ends[pair, 1 - side]
            difference = queues[commodity, tail] - queues[commodity, head]
            if 0 < difference < np.inf:
                amount = min(duration * supply[pair], difference / 2)
                queues[commodity, tail] -= amount
                queues[commodity, head] += amount
                moved[commodity, pair] += amount
    for commodity in range(len(queues)):
        for node in exits[exit_starts[commodity] : exit_starts[commodity + 1]]:
            queues[commodity, node] = 0.0


@njit(cache=True)
def _add_momentum(queues: Floats, smoothed: Floats) -> None:
    """Moves each queue on in the direction of its trend. `smoothed` follows the queues with a lag."""
    for commodity in range(len(queues)):
        for node in range(queues.shape[1]):
            if queues[commodity, node] < np.inf:
                trend = (queues[commodity, node] - smoothed[commodity, node]) / _SPAN
                queues[commodity, node] += _MOMENTUM * trend
                smoothed[commodity, node] += (1 + _MOMENTUM) * trend

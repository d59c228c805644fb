"""Multiplicative weights for concurrent flow (Garg and Könemann), with sets in place of fixed capacities."""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.solvers.rivals.averaging import Averaging, Epoch

# Chosen on the validation streams.
_FIRST_STEP, _STEP_DECAY = 0.3, 0.8
_FLOOR = 1e-3
"""No pair weighs less than this share of the heaviest, or it would take too long to grow dear again."""


class Mwu(Averaging):
    """Each slot sends on the shortest paths and a heavy set. What is then overloaded grows dearer."""

    name = "mwu"

    def setup(self) -> None:
        super().setup()
        self._prices = 1 / self.pairs.network.capacities

    def epoch(self, slots: int, number: int, best: float) -> Epoch:
        instance, pairs, prices = self.instance, self.pairs, self._prices
        demands, step = instance.commodities.demands, _FIRST_STEP * _STEP_DECAY**number
        rates = instance.pairs, instance.capacities, pairs.wired, pairs.network.capacities
        moved, price_sums = np.zeros((len(instance.commodities.roots), len(pairs))), np.zeros(len(pairs))
        sets, durations, admitted = [], np.empty(slots), 0.0
        for slot in range(slots):
            links = self.heavy_set(prices)
            _, starts, members, amounts = pairs.routes.bundled(prices, demands)
            durations[slot], sent = _send(starts, members, amounts, links, *rates, step, prices, moved)
            sets.append(links)
            admitted += sent
            price_sums += prices
        return Epoch(sets, durations, moved, admitted, price_sums / slots)


@njit(cache=True)
def _send(
    starts: Offsets,
    members: Ints,
    amounts: Floats,
    links: Ints,
    pair_of: Ints,
    rates: Floats,
    wired: Floats,
    capacities: Floats,
    step: float,
    prices: Floats,
    moved: Floats,
) -> tuple[float, float]:
    """One slot: its duration, and the objective that it sends. `prices` and `moved` change in place.

    The traffic is just what the set's capacity is worth at the present prices. The slot is cut short so that
    no pair gets more traffic than it could carry in a whole one.
    """
    supply, traffic = wired.copy(), np.zeros(len(prices))
    for link in links:
        supply[pair_of[link]] += rates[link]
    for k, pair in enumerate(members):
        traffic[pair] += amounts[k]
    worth = cost = busiest = 0.0
    for pair, price in enumerate(prices):
        worth += price * supply[pair]
        cost += price * traffic[pair]
        busiest = max(busiest, traffic[pair] / capacities[pair])
    rate = worth / cost
    duration = 1 / max(rate * busiest, 1.0)

    for commodity in range(len(moved)):
        for k in range(starts[commodity], starts[commodity + 1]):
            moved[commodity, members[k]] += duration * rate * amounts[k]
    heaviest = 0.0
    for pair in range(len(prices)):
        overload = (rate * traffic[pair] - supply[pair]) / capacities[pair]
        if overload:
            prices[pair] *= np.exp(step * duration * overload)
        heaviest = max(heaviest, prices[pair] * capacities[pair])
    for pair in range(len(prices)):
        prices[pair] = max(prices[pair] / heaviest, _FLOOR / capacities[pair])
    return duration, duration * rate

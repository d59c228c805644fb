"""The clique relaxation (Jain et al., 2003): route so that the busiest clique needs the least airtime.

It is solved by the method of multipliers, with paths and cliques generated on the way. The multipliers
prove a bound at every round, long before they converge.
"""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.instance import Instance
from suite.solvers.clique_cg.cliques import overloaded_cliques
from suite.solvers.clique_cg.paths import Routing
from suite.solvers.clique_cg.ragged import Ragged

T = dict(rho0=1.0, grow=1.05, rhomax=5.0, sweeps=3, outer=2, most=6, pat=8, damp=1.0, toll=0.04, trickle=0.1)


class Relaxation:
    """Call `improve` again and again."""

    def __init__(self, instance: Instance, rng: np.random.Generator) -> None:
        self._instance, self._rng = instance, rng
        self.routing = Routing(instance)
        leaving = instance.links[:, 0] == instance.demands[0, 0]
        self.duals = leaving / instance.capacities[leaving].sum()
        """The link prices that prove `bound`; no set weighs more than 1 at these."""
        self.bound = self.routing.routes.bound(self.duals, 1.0)
        """The best upper bound on the optimum so far."""
        self.value = self.routing.unit
        """The throughput that `routing` would give if the cliques found so far were all that limit it."""
        self.rounds = 0
        self._cliques = Ragged.empty()
        self._multipliers, self._idle = np.zeros(0), np.zeros(0, np.int64)
        self._level = 0.0

    def improve(self, thrifty: bool = False) -> None:
        """One round: new cliques, a better balance of the traffic, and new paths."""
        routing, pace = self.routing, 1 / self._instance.capacities
        traffic = routing.traffic()
        tolls = T["toll"] / traffic.sum() / (traffic + T["trickle"]) if thrifty else None
        busiest = self._renew_cliques(traffic * pace)
        self.value = 1 / busiest
        stiffness = min(T["rho0"] * T["grow"] ** min(self.rounds, 1000), T["rhomax"])
        usage = _usage(*routing.paths, *self._cliques, pace / busiest)
        order = np.lexsort((self._rng.random(len(routing.demands)), routing.demands))
        fees = np.zeros(len(order)) if tolls is None else routing.paths.sums(tolls)
        multipliers, level = _balance(
            usage, fees, routing.parts, routing.demands, order, self._multipliers, stiffness, T["outer"], T["sweeps"], T["damp"]
        )
        self._level = level * busiest
        self.rounds += 1

        duals = self._cliques.spread(multipliers / multipliers.sum(), len(pace)) * pace
        if tolls is not None:
            routing.renew(duals / busiest + tolls)
        elif routing.renew(duals / busiest) * busiest * self.bound > 1:
            bound = routing.routes.bound(duals, 1.0)  # a set has at most one link of each clique
            if bound < self.bound:
                self.bound, self.duals = bound, duals

    def _renew_cliques(self, loads: Floats) -> float:
        most = T["most"] + np.count_nonzero(loads) // 30
        found = overloaded_cliques(self._instance.conflicts, loads, self._level, self._cliques, most, self._rng)
        self._idle = np.where(self._multipliers > 0, 0, self._idle + 1)
        keep, nothing = self._idle < T["pat"], np.zeros(len(found.starts) - 1, np.int64)
        self._cliques = self._cliques.kept(keep).joined(found)
        self._multipliers = np.concatenate([self._multipliers[keep], nothing])
        self._idle = np.concatenate([self._idle[keep], nothing])
        return float(self._cliques.sums(loads).max())


@njit(cache=True)
def _usage(path_starts: Offsets, paths: Ints, clique_starts: Offsets, cliques: Ints, airtime: Floats) -> Floats:
    """The airtime that each path takes from each clique."""
    first = np.zeros(len(airtime) + 1, np.int64)
    for link in paths:
        first[link] += 1
    first = np.cumsum(first)
    through = np.empty(len(paths), np.uint32)  # the paths through each link, from `first[link]` on
    for path in range(len(path_starts) - 1):
        for link in paths[path_starts[path] : path_starts[path + 1]]:
            first[link] -= 1
            through[first[link]] = path
    usage = np.zeros((len(clique_starts) - 1, len(path_starts) - 1))
    for clique in range(len(usage)):
        row = usage[clique]
        for link in cliques[clique_starts[clique] : clique_starts[clique + 1]]:
            for k in range(first[link], first[link + 1]):
                row[through[k]] += airtime[link]
    return usage.T.copy()


@njit(cache=True, fastmath=True)
def _balance(
    usage: Floats, fees: Floats, parts: Floats, demands: Offsets, order: Offsets, multipliers: Floats, stiffness: float, outer: int, sweeps: int, damp: float
) -> tuple[Floats, float]:
    """Moves traffic between paths and updates the multipliers, in place. Returns prices and the load level.

    A clique's price is its pressure if that is positive: its multiplier, plus its stiffness times what its
    load is over the level. The level is such that the prices add up to 1.
    """
    loads = np.zeros(len(multipliers))
    for path in range(len(parts)):
        for clique in range(len(loads)):
            loads[clique] += parts[path] * usage[path, clique]
    level = 0.0
    prices = multipliers.copy()
    for _ in range(outer):
        pressure = multipliers + stiffness * loads
        level = _lower_to_sum_one(pressure)
        for sweep in range(sweeps):
            end = 0
            while end < len(order):
                start, best, least = end, order[end], np.inf
                while end < len(order) and demands[order[end]] == demands[order[start]]:
                    length = fees[order[end]]
                    for clique in range(len(pressure)):
                        length += usage[order[end], clique] * max(pressure[clique], 0.0)
                    if length < least:
                        best, least = order[end], length
                    end += 1
                for k in range(start, end):
                    _shift(usage, fees, parts, pressure, stiffness, order[k], best)
                    _shift(usage, fees, parts, pressure, stiffness, order[k], order[start + (k - start + 1 + sweep) % (end - start)])
                level += _lower_to_sum_one(pressure)
        loads = (pressure + level - multipliers) / stiffness
        prices = np.maximum(pressure, 0.0)
        multipliers += damp * (prices - multipliers)
    return prices, level / stiffness


@njit(cache=True, fastmath=True)
def _shift(usage: Floats, fees: Floats, parts: Floats, pressure: Floats, stiffness: float, one: int, other: int) -> None:
    """Moves about the best amount of traffic between two paths of a demand."""
    if one == other or parts[one] + parts[other] == 0:
        return
    slope, curvature = fees[other] - fees[one], 0.0
    for clique in range(len(pressure)):
        change = usage[other, clique] - usage[one, clique]
        slope += change * max(pressure[clique], 0.0)
        curvature += change * change * (pressure[clique] > 0)
    step = min(max(-slope / (stiffness * curvature + 1e-30), -parts[other]), parts[one])
    if step == 0:
        return
    slope_after = fees[other] - fees[one]
    for clique in range(len(pressure)):
        change = usage[other, clique] - usage[one, clique]
        slope_after += change * max(pressure[clique] + stiffness * step * change, 0.0)
    if slope_after * slope < 0:  # further cliques came under pressure, and the step went too far
        step *= slope / (slope - slope_after)
    parts[one] -= step
    parts[other] += step
    for clique in range(len(pressure)):
        pressure[clique] += stiffness * step * (usage[other, clique] - usage[one, clique])


@njit(cache=True, fastmath=True)
def _lower_to_sum_one(pressure: Floats) -> float:
    """Lowers all by one amount, so that the positive ones add up to 1. Returns the amount."""
    amount = 0.0 if pressure.max() > 0 else pressure.max() - 1
    for _ in range(50):
        total = count = 0.0
        for value in pressure:
            total += max(value - amount, 0.0)
            count += value > amount
        if abs(total - 1) < 1e-12:
            break
        amount += (total - 1) / count
    pressure -= amount
    return amount

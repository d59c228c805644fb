"""Schedules a routing and adapts it, by the method of multipliers on the true problem.

Every demand sends 1, and the total duration of the sets is minimised. On the way, links may be short of
airtime; `solution` makes up for that.
"""

import copy

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.colouring import colouring
from suite.solvers.clique_cg.ragged import Ragged
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.search import varied

T = dict(rho0=3.0, grow=1.02, rhomax=10.0, sweeps=5, outer=1, pat=5, kids=40, kicks=5, tau=3.0, damp=1.0, markup=1.0, gain=0.1, mem=0.97, floor=0)


class Timetable:
    """Starts from the relaxation as it is now. Call `improve` again and again."""

    def __init__(self, instance: Instance, relaxation: Relaxation, rng: np.random.Generator, former=None) -> None:
        self._instance, self._rng, self._relaxation = instance, rng, relaxation
        self.routing = copy.copy(relaxation.routing)
        self.routing.parts = self.routing.parts.copy()
        self._airtime = relaxation.value / instance.capacities  # so that the durations add up to about 1
        self._unit = relaxation.value
        if former is None:
            self.sets, self.durations = colouring(instance.conflicts, self.routing.traffic() * self._airtime)
        else:
            self.sets, self.durations = former.sets, former.durations * (self._unit / former._unit)
        self.weights = relaxation.duals * instance.capacities
        """The multipliers: at the optimum, the heaviest set weighs 1."""
        self._idle = np.zeros(len(self.durations), np.int64)
        self.rounds = 0
        self.mean = self.weights.copy()

    def improve(self, full=True) -> None:
        routing, rng, size = self.routing, self._rng, len(self.weights)
        stiffness = min(T["rho0"] * T["grow"] ** min(self.rounds, 1000), T["rhomax"])
        place = np.full(size, -1, np.int32)
        place[routing.paths.members] = 0
        if full:
            place[self.weights > 0] = 0
        play = np.flatnonzero(place == 0).astype(np.int32)
        place[play] = np.arange(len(play))
        graph = self._instance.conflicts.subgraph(play)
        sets = self.sets.renumbered(place)
        paths = routing.paths.renumbered(place)
        airtime, weights, durations = self._airtime[play], self.weights[play], self.durations

        short = paths.spread(routing.parts, len(play)) * airtime - sets.spread(durations, len(play))
        pressure = weights / stiffness + short
        parents = np.searchsorted(np.cumsum(durations), rng.random(T["kids"]) * durations.sum() * (1 - 1e-9))
        self.short = np.maximum(short, 0)
        lengths = T["tau"] * (self.short.max() + 1e-9) * rng.random(len(parents)) ** 2
        *children, taken = varied(
            graph.indptr, graph.indices, *sets, durations, pressure, parents, lengths, rng.random((len(parents), T["kicks"])), T["gain"] * stiffness * self.short.max() + 1e-6
        )
        sets, durations = sets.joined(Ragged(*children)), np.concatenate([durations, taken])
        order = np.lexsort((rng.random(len(routing.demands)), routing.demands))
        _settle(*sets, durations, rng.permutation(len(durations)), *paths, routing.parts, routing.demands, order, airtime, pressure, stiffness, T["sweeps"])
        self.weights[play] += T["damp"] * (stiffness * np.maximum(pressure, 0) - weights)

        idle = np.where(durations > 0, 0, np.concatenate([self._idle, np.zeros(len(taken), np.int64)]) + 1)
        keep = idle < T["pat"]
        self.sets = Ragged(sets.starts, play[sets.members]).kept(keep)
        self.durations, self._idle = durations[keep], idle[keep]
        self.rounds += 1
        w = self.weights
        self.mean = T['mem'] * self.mean + (1 - T['mem']) * w
        routing.renew(w * self._airtime)

    def add(self, links: Ints) -> None:
        self.sets = self.sets.joined(Ragged(np.array([0, len(links)]), links))
        self.durations, self._idle = np.append(self.durations, 0.0), np.append(self._idle, 0)

    def prices(self) -> Floats:
        return self.mean / self._instance.capacities

    def promise(self) -> float:
        return self.routing.routes.bound(self.prices(), self.sets.sums(self.mean).max())

    @property
    def estimate(self) -> float:
        return self._unit / self.durations.sum()

    def solution(self) -> Solution:
        short = self.routing.traffic() * self._airtime - self.sets.spread(self.durations, len(self._airtime))
        extra, lengths = colouring(self._instance.conflicts, short)
        durations = np.concatenate([self.durations, lengths])
        used, total = durations > 0, durations.sum()
        objective = float(self._unit / total)
        return Solution(objective, self.sets.joined(extra).kept(used).rows(), durations[used] / total, self.routing.flows() * objective)


@njit(cache=True, fastmath=True)
def _settle(
    set_starts: Offsets, sets: Ints, durations: Floats, set_order: Offsets,
    path_starts: Offsets, paths: Ints, parts: Floats, demands: Offsets, order: Offsets,
    airtime: Floats, pressure: Floats, stiffness: float, sweeps: int,
) -> None:
    change = np.zeros(len(pressure))
    for sweep in range(sweeps):
        for k in set_order:
            links = sets[set_starts[k] : set_starts[k + 1]]
            weight = count = 0.0
            for link in links:
                weight += max(pressure[link], 0.0)
                count += pressure[link] > 0
            excess = weight - 1 / stiffness
            step = max(excess / max(count, 1.0), -durations[k])
            if step < 0:
                after = -1 / stiffness
                for link in links:
                    after += max(pressure[link] - step, 0.0)
                if after > 0:
                    step *= excess / (excess - after)
            if step:
                durations[k] += step
                for link in links:
                    pressure[link] -= step
        end = 0
        while end < len(order):
            start, best, least = end, order[end], np.inf
            while end < len(order) and demands[order[end]] == demands[order[start]]:
                length = 0.0
                for link in paths[path_starts[order[end]] : path_starts[order[end] + 1]]:
                    length += airtime[link] * max(pressure[link], 0.0)
                if length < least:
                    best, least = order[end], length
                end += 1
            for k in range(start, end):
                _shift(path_starts, paths, parts, airtime, pressure, change, order[k], best)
                _shift(path_starts, paths, parts, airtime, pressure, change, order[k], order[start + (k - start + 1 + sweep) % (end - start)])


@njit(cache=True, fastmath=True)
def _shift(starts: Offsets, paths: Ints, parts: Floats, airtime: Floats, pressure: Floats, change: Floats, one: int, other: int) -> None:
    if one == other or parts[one] + parts[other] == 0:
        return
    old, new = paths[starts[one] : starts[one + 1]], paths[starts[other] : starts[other + 1]]
    for link in old:
        change[link] = -airtime[link]
    for link in new:
        change[link] += airtime[link]
    slope = curvature = 0.0
    for path in (old, new):
        for link in path:
            slope += change[link] * max(pressure[link], 0.0)
            curvature += change[link] ** 2 * (pressure[link] > 0)
    step = min(max(-slope / (curvature + 1e-30), -parts[other]), parts[one])
    slope_after = 0.0
    for path in (old, new):
        for link in path:
            slope_after += change[link] * max(pressure[link] + step * change[link], 0.0)
    if slope_after * slope < 0:
        step *= slope / (slope - slope_after)
    parts[one] -= step
    parts[other] += step
    for path in (old, new):
        for link in path:
            pressure[link] += step * change[link]
            change[link] = 0.0

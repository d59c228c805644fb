"""Schedules a routing and adapts it, by the method of multipliers on the true problem.

Every demand sends 1, and the total duration of the sets is minimised. On the way, links may be short of
airtime; `solution` makes up for that. The multipliers start at the relaxation's duals and move only as far
as they must, which is what keeps this column generation stable.
"""

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.colouring import colouring
from suite.solvers.clique_cg.ragged import Ragged
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.settle import settle
from suite.solvers.search import varied

T = dict(rho0=3.0, grow=1.02, rhomax=10.0, pat=5, kids=50, kicks=4, tau=2.0, damp=1.0, gain=0.1, mem=0.97)


class Timetable:
    """`follow` a relaxation, then call `improve` again and again."""

    def __init__(self, instance: Instance, relaxation: Relaxation, rng: np.random.Generator) -> None:
        self._instance, self._rng = instance, rng
        self._unit = relaxation.value  # so that the durations add up to about 1
        self._airtime = self._unit / instance.capacities
        self.follow(relaxation)
        self._sets, self._durations = colouring(instance.conflicts, self.routing.traffic() * self._airtime)
        self._idle = np.zeros(len(self._durations), np.int64)
        self._in_play = np.zeros(len(self._airtime), bool)

    def follow(self, relaxation: Relaxation) -> None:
        """Takes over the relaxation's routing and duals, and keeps the sets."""
        self.routing = relaxation.routing.copy()
        self._weights = relaxation.proof.duals * self._instance.capacities
        self._mean_weights = self._weights.copy()
        self._stiffness = T["rho0"]

    def improve(self, all_priced: bool) -> None:
        """One round: new sets, better durations and parts, new multipliers, new paths.

        Sets are made of the links on paths. With `all_priced`, any link with a price may enter, too. That
        is slower, but only then do the multipliers converge to duals that prove a bound.
        """
        routing, rng, durations = self.routing, self._rng, self._durations
        self._bring_into_play(all_priced)
        links, graph = self._links, self._graph
        sets, paths = self._sets.renumbered(self._places), routing.paths.renumbered(self._places)
        airtime = self._airtime[links]
        short = paths.spread(routing.parts, len(links)) * airtime - sets.spread(durations, len(links))
        pressure, worst = self._weights[links] / self._stiffness + short, max(short.max(), 1e-9)

        ends = np.cumsum(durations)
        parents = np.searchsorted(ends, rng.random(T["kids"]) * ends[-1])
        offers, kicks = T["tau"] * worst * rng.random(T["kids"]) ** 2, rng.random((T["kids"], T["kicks"]))
        least_gain = T["gain"] * self._stiffness * worst + 1e-6
        starts, members, taken = varied(
            graph.indptr, graph.indices, *sets, durations, pressure, parents, offers, kicks, least_gain
        )
        self._sets = sets
        self.add(Ragged(starts, members), taken)
        set_order, order = rng.permutation(len(self._durations)), routing.shuffled(rng)
        settle(
            *self._sets,
            self._durations,
            set_order,
            *paths,
            routing.parts,
            routing.demands,
            order,
            airtime,
            pressure,
            self._stiffness,
        )
        self._idle = np.where(self._durations > 0, 0, self._idle + 1)
        keep = self._idle < T["pat"]
        self._sets = Ragged(self._sets.starts, links[self._sets.members]).kept(keep)
        self._durations, self._idle = self._durations[keep], self._idle[keep]

        self._weights[links] += T["damp"] * (self._stiffness * np.maximum(pressure, 0) - self._weights[links])
        self._mean_weights += (1 - T["mem"]) * (self._weights - self._mean_weights)
        self._stiffness = min(self._stiffness * T["grow"], T["rhomax"])
        routing.renew(self._weights * self._airtime)

    def add(self, sets: Ragged, durations: Floats) -> None:
        self._sets, self._durations = self._sets.joined(sets), np.concatenate([self._durations, durations])
        self._idle = np.concatenate([self._idle, np.zeros(len(durations), np.int64)])

    def prices(self) -> Floats:
        """The multipliers as link prices, averaged over the last rounds."""
        return self._mean_weights / self._instance.capacities

    def promise(self) -> float:
        """The bound that `prices` would prove if the heaviest set were a known one."""
        return self.routing.routes.bound(self.prices(), self._sets.sums(self._mean_weights).max())

    def solution(self) -> Solution:
        """The schedule, with further sets for the links that are short of airtime."""
        given = self._sets.spread(self._durations, len(self._airtime))
        further, lengths = colouring(self._instance.conflicts, self.routing.traffic() * self._airtime - given)
        durations = np.concatenate([self._durations, lengths])
        used, total = durations > 0, float(durations.sum())
        sets, objective = self._sets.joined(further).kept(used).rows(), self._unit / total
        return Solution(objective, sets, durations[used] / total, self.routing.flows() * objective)

    def _bring_into_play(self, all_priced: bool) -> None:
        """Cuts the conflict graph down to the links that matter, unless the last cut will do."""
        needed = (self._weights > 0) & all_priced
        needed[self.routing.paths.members] = True
        if needed.mean() > 0.7:
            needed[:] = True
        if (needed > self._in_play).any() or needed.sum() < 0.8 * self._in_play.sum():
            self._in_play, self._links = needed, np.flatnonzero(needed).astype(np.int32)
            self._places: Ints = np.where(needed, np.cumsum(needed) - 1, -1).astype(np.int32)
            conflicts = self._instance.conflicts
            self._graph = conflicts if needed.all() else conflicts.subgraph(self._links)

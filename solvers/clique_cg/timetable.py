"""Schedules a routing and adapts it, by the method of multipliers on the true problem.

Every demand sends 1, and the total duration of the sets is minimised. On the way, links may be short of
airtime; `solution` makes up for that. The multipliers start at the relaxation's duals and move only as far
as they must, which is what keeps this column generation stable.
"""

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.solution import Solution
from suite.solvers.clique_cg.colouring import colouring
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.settle import settle
from suite.solvers.search.diagram import Diagram
from suite.solvers.search.local import improved, varied

# Chosen on the validation streams.
_FIRST_STIFFNESS, _STIFFENING = 3.0, 1.02
_DAMPING = 0.7
_PARENTS, _KICKS_PER_PARENT = 70, 2
_SEARCH_EVERY, _SEARCH_KICKS = 4, 1500
_AIDED_PARENTS, _AIDED_SETS, _NODES_PER_ROUND, _AIDED_SOFTNESS = 30, 60, 2_000_000, 0.4
_PATIENCE = 5


class Timetable:
    """It starts from the relaxation as that is now. Call `improve` again and again."""

    def __init__(self, instance: Instance, relaxation: Relaxation, rng: np.random.Generator) -> None:
        self._instance, self._rng = instance, rng
        self._unit = relaxation.value  # so that the durations add up to about 1
        self._airtime = self._unit / instance.capacities
        self.follow(relaxation)
        self._sets, self._durations = colouring(instance.conflicts, self.routing.traffic() * self._airtime)
        self._idle = np.zeros(len(self._durations), np.int64)
        self._in_play = np.zeros(len(self._airtime), bool)
        self._diagram: Diagram | None = None

    def follow(self, relaxation: Relaxation) -> None:
        """Takes over the relaxation's routing and duals, and keeps the sets."""
        self.routing = relaxation.routing.copy()
        self._weights = relaxation.proof.duals * self._instance.capacities
        self._mean_weights = self._weights.copy()
        # Small loads need a stiff penalty. The small weights of a wide bottleneck need a soft one.
        loads = self.routing.traffic() * self._airtime
        worth = self._weights * loads
        softness = min(float(worth @ self._weights / (2 * worth @ loads + 1e-300)), 1.0) ** 2 or 1.0
        self._stiffness, self._rounds = softness * _FIRST_STIFFNESS, 0
        self._most_stiffness = softness * float(np.clip(10 / (loads @ loads), 6, 40))

    def improve(self, all_priced: bool) -> None:
        """One round: new sets, better durations and parts, new multipliers, new paths.

        Sets are made of the links on paths. With `all_priced`, any link with a price may enter, too. That
        is slower, but only then do the multipliers converge to duals that prove a bound.
        """
        self._bring_into_play(all_priced)
        routing, links, stiffness = self.routing, self._links, self._stiffness
        sets, paths = self._sets.renumbered(self._places), routing.paths.renumbered(self._places)
        airtime = self._airtime[links]
        short = paths.spread(routing.parts, len(links)) * airtime - sets.spread(self._durations, len(links))
        pressure = self._weights[links] / stiffness + short

        self._sets = sets
        self._vary(pressure, max(short.max(), 1e-9))
        if all_priced:
            self._search(stiffness * np.maximum(pressure, 0))
        schedule = (
            self._sets.starts,
            self._sets.members,
            self._durations,
            self._rng.permutation(len(self._idle)),
        )
        traffic = paths.starts, paths.members, routing.parts, routing.demands, routing.shuffled(self._rng)
        settle(*(schedule + traffic), airtime, pressure, stiffness)
        self._idle = np.where(self._durations > 0, 0, self._idle + 1)
        keep = self._idle < _PATIENCE
        self._sets = Ragged(self._sets.starts, links[self._sets.members]).kept(keep)
        self._durations, self._idle = self._durations[keep], self._idle[keep]

        self._weights[links] += _DAMPING * (stiffness * np.maximum(pressure, 0) - self._weights[links])
        span = 5 + self._rounds / 30 if self._diagram else 10 + self._rounds / 12
        self._mean_weights += (self._weights - self._mean_weights) / span
        self._stiffness, self._rounds = min(stiffness * _STIFFENING, self._most_stiffness), self._rounds + 1
        routing.renew(self._weights * self._airtime)

    def search_in(self, diagram: Diagram | None) -> None:
        """From now on, new sets come from this diagram. It has heavy ones that no local search finds."""
        if diagram and not self._diagram:
            self._most_stiffness *= _AIDED_SOFTNESS
        self._diagram = diagram or self._diagram

    def prices(self) -> Floats:
        """The multipliers as link prices, averaged over the last rounds."""
        return self._mean_weights / self._instance.capacities

    def promise(self) -> float:
        """The bound that `prices` would prove if no set weighed more than 1."""
        return self.routing.routes.bound(self.prices(), 1.0)

    def solution(self) -> Solution:
        """The schedule, with further sets for the links that are short of airtime."""
        given = self._sets.spread(self._durations, len(self._airtime))
        further, lengths = colouring(self._instance.conflicts, self.routing.traffic() * self._airtime - given)
        durations = np.concatenate([self._durations, lengths])
        used, total = durations > 0, float(durations.sum())
        sets, objective = self._sets.joined(further).kept(used).rows(), self._unit / total
        return Solution(objective, sets, durations[used] / total, self.routing.flows() * objective)

    def _vary(self, pressure: Floats, worst: float) -> None:
        """Lets sets hand time to better sets like them, in amounts near the worst shortage."""
        graph, rng, ends = self._graph, self._rng, np.cumsum(self._durations)
        count = _AIDED_PARENTS if self._diagram else _PARENTS
        parents = np.searchsorted(ends, rng.random(count) * ends[-1])
        offers, kicks = 2 * worst * rng.random(count) ** 2, rng.random((count, _KICKS_PER_PARENT))
        least_gain = 0.1 * self._stiffness * worst + 1e-6  # smaller gains are noise, and only add sets
        starts, members, durations = varied(
            graph.indptr,
            graph.indices,
            *self._sets,
            self._durations,
            pressure,
            parents,
            offers,
            kicks,
            least_gain,
        )
        self._add(Ragged(starts, members), durations)

    def _search(self, weights: Floats) -> None:
        """Every few rounds, adds heavy sets unlike the known ones. They get time if they earn it."""
        graph, rng, diagram = self._graph, self._rng, self._diagram
        if self._rounds % (1 + len(diagram) // _NODES_PER_ROUND if diagram else _SEARCH_EVERY):
            return
        if diagram:
            of_all = np.zeros(len(self._places))
            of_all[self._links] = weights
            found = diagram.heavy_sets(of_all, 1.0, _AIDED_SETS, rng).renumbered(self._places)
        else:
            start = np.array(graph.greedy(weights * rng.random(len(weights))), np.int32)
            found = Ragged.of(
                [improved(graph.indptr, graph.indices, weights, start, rng.random(_SEARCH_KICKS))]
            )
        self._add(found, np.zeros(len(found.starts) - 1))

    def _add(self, sets: Ragged, durations: Floats) -> None:
        self._sets, self._durations = self._sets.joined(sets), np.concatenate([self._durations, durations])
        self._idle = np.concatenate([self._idle, np.zeros(len(durations), np.int64)])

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

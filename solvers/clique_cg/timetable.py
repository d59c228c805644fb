"""Schedules a routing and adapts it, by the method of multipliers on the true problem.

Every demand sends its weight, and the total duration of the sets is minimised. On the way, links may be
short of airtime; `solution` makes up for that. The multipliers start at the relaxation's duals and move only
as far as they must, which is what keeps this column generation stable.

A link's *pressure* is its multiplier over the penalty parameter, plus the airtime that it is short of.
"""

import copy
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats
from suite.instances.flows import Flows, SparseFlows, fits_densely
from suite.instances.ragged import Ragged
from suite.instances.solution import Solution
from suite.solvers.clique_cg.paths import Paths, Routing
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.settle import settle
from suite.solvers.clique_cg.subnetwork import Subnetwork, covering
from suite.solvers.paths.decomposition import split_by_demand
from suite.solvers.search.diagram import Diagram
from suite.solvers.search.local import improved, varied
from suite.solvers.toolkit.channels import Channels
from suite.solvers.toolkit.colouring import colouring

# Chosen on the validation streams.
_FIRST_PENALTY, _PENALTY_GROWTH = 3.0, 1.02
_DAMPING = 0.7
_PARENTS, _KICKS_PER_PARENT = 70, 2
_SEARCH_EVERY, _SEARCH_KICKS = 4, 1500
# A decision diagram supplies heavier sets than local search, so fewer variations and a lower penalty do.
_PARENTS_WITH_DIAGRAM, _SETS_FROM_DIAGRAM, _PENALTY_WITH_DIAGRAM = 30, 60, 0.4
_DIAGRAM_NODES_PER_ROUND = 2_000_000
_PATIENCE = 5
"""A set is dropped when it has had no time for this many rounds."""
# Under SINR a kick is cheap and heavy sets are hard to find, so there are many short searches, kept for long.
_PARENTS_UNDER_SINR, _KICKS_UNDER_SINR, _PATIENCE_UNDER_SINR = 50, 15, 20
_SEARCHES_UNDER_SINR, _SEARCH_KICKS_UNDER_SINR = 12, 100
_PENALTY_OF_A_TWIN = 0.5


class Start(NamedTuple):
    """What a timetable takes over, if not from the relaxation. The first three are as in that."""

    value: float
    routing: Routing
    duals: Floats
    schedule: tuple[Ragged, Floats] | None = None
    """Sets and durations that nearly carry the routing at an objective of `value`."""


class Timetable:
    """It starts from the relaxation as that is now. Call `improve` again and again.

    Its sets hold radio links of the instance. All else is for the links of `channels.network`.
    """

    def __init__(self, channels: Channels, relaxation: Relaxation | Start, rng: np.random.Generator) -> None:
        self._channels, self._network, self._rng = channels, channels.network, rng
        self._sinr = channels.network.radio.interference == "sinr"
        self._kicks = _KICKS_UNDER_SINR if self._sinr else _KICKS_PER_PARENT
        self._unit = relaxation.value  # so that the durations add up to about 1
        self._airtime = self._unit / self._network.capacities
        self.follow(relaxation)
        schedule = relaxation.schedule if isinstance(relaxation, Start) else None
        self._sets, self._durations = schedule or self._covering(self.routing.traffic() * self._airtime, 0.0)
        self._durations = self._durations.copy()
        self._idle = np.zeros(len(self._durations), np.int64)
        self._part: Subnetwork | None = None
        self.subsidies = np.zeros(len(self._airtime))
        """Airtime that each link gets for nothing. It changes the prices, and `solution` ignores it."""
        self._diagram: Diagram | None = None

    def twin(self) -> Timetable:
        """A copy that goes its own way. Its prices soon forget the past, and are steadier."""
        twin = copy.copy(self)
        vars(twin).update({name: a.copy() for name, a in vars(self).items() if isinstance(a, np.ndarray)})
        twin.routing, twin._rounds = self.routing.copy(), 0
        twin._most_penalty *= _PENALTY_OF_A_TWIN
        return twin

    def follow(self, relaxation: Relaxation | Start) -> None:
        """Takes over the relaxation's routing and duals, and keeps the sets."""
        self.routing = relaxation.routing.copy()
        self._weights = relaxation.duals * self._network.capacities
        self._mean_weights = self._weights.copy()
        # Small loads need a large penalty parameter. The small weights of a wide bottleneck need a small one.
        loads = self.routing.traffic() * self._airtime
        worth = self._weights * loads
        scale = min(float(worth @ self._weights / (2 * worth @ loads + 1e-300)), 1.0) ** 2 or 1.0
        self._penalty, self._rounds = scale * _FIRST_PENALTY, 0
        self._most_penalty = scale * float(np.clip(10 / (loads @ loads), 6, 40))

    def improve(self, all_priced: bool) -> None:
        """One round: new sets, better durations and parts, new multipliers, new paths.

        Sets are made of the links on paths. With `all_priced`, any link with a price may enter, too. That
        is slower, but only then do the multipliers converge to duals that prove a bound.
        """
        part, routing, penalty = self._subnetwork(all_priced), self.routing, self._penalty
        links, (paths, fees) = part.links, self._paths_in(part)
        sets, airtime = self._sets.renumbered(part.copy_places), self._airtime[links]
        short = paths.traffic(routing.parts, len(links)) * airtime
        short -= part.served(sets).spread(self._durations, len(links))
        short -= self.subsidies[links]
        pressure = self._weights[links] / penalty + short
        if part.on_air:
            sets = self._with_variations(part, sets, pressure[: part.on_air], max(short.max(), 1e-9))
            if all_priced:
                sets = self._with_heavy_sets(part, sets, penalty * np.maximum(pressure[: part.on_air], 0))
        settle(
            *part.served(sets),
            self._durations,
            self._rng.permutation(len(self._idle)),
            paths.starts,
            paths.members,
            paths.amounts,
            fees,
            routing.parts,
            routing.bundles,
            routing.shuffled(self._rng),
            airtime,
            pressure,
            penalty,
        )

        self._idle = np.where(self._durations > 0, 0, self._idle + 1)
        patience = _PATIENCE_UNDER_SINR if self._sinr and all_priced else _PATIENCE
        keep = (self._idle < patience) | (self._idle == self._idle.min())
        self._sets = Ragged(sets.starts, part.copies[sets.members]).kept(keep)
        self._durations, self._idle = self._durations[keep], self._idle[keep]
        self._weights[links] += _DAMPING * (penalty * np.maximum(pressure, 0) - self._weights[links])
        span = 5 + self._rounds / 30 if self._diagram else 10 + self._rounds / 12
        self._mean_weights += (self._weights - self._mean_weights) / span
        self._penalty, self._rounds = (
            min(penalty * _PENALTY_GROWTH, self._most_penalty),
            self._rounds + 1,
        )
        self._renew_paths()

    def search_in(self, diagram: Diagram | None) -> None:
        """From now on, new sets come from this diagram. It has heavy ones that no local search finds."""
        if diagram and not self._diagram:
            self._most_penalty *= _PENALTY_WITH_DIAGRAM
        self._diagram = diagram or self._diagram

    def offer(self, sets: Ragged) -> None:
        """Adds sets of the instance. They get time if they earn it."""
        self._sets = self._joined(self._sets, sets, np.zeros(len(sets.starts) - 1))

    def sets_in_use(self) -> Ragged:
        """The sets that have time now."""
        return self._sets.kept(self._durations > 0)

    def weights(self) -> Floats:
        """The multipliers, averaged over the last rounds."""
        return self._mean_weights

    def prices(self) -> Floats:
        """The multipliers as link prices, averaged over the last rounds."""
        return self._mean_weights / self._network.capacities

    def promise(self) -> float:
        """The bound that `prices` would prove if no set weighed more than 1."""
        return self.routing.routes.bound(self.prices(), 1.0)

    def solution(self) -> Solution:
        """The schedule, with further sets for the links that are short of airtime."""
        channels, traffic = self._channels, self.routing.traffic()
        served = Ragged(self._sets.starts, channels.original[self._sets.members])
        lacking = traffic * self._airtime - served.spread(self._durations, len(traffic))
        further, lengths = self._covering(lacking, float(self._durations.sum()))
        durations = np.concatenate([self._durations, lengths])
        schedule, total = self._sets.joined(further), float(durations.sum())
        objective, used = self._unit / total, (durations > 0) & (np.diff(schedule.starts) > 0)
        flows = self._flows(objective, traffic, schedule, durations)
        return Solution(objective, schedule.kept(used).rows(), durations[used] / total, flows)

    def _paths_in(self, part: Subnetwork) -> tuple[Paths, Floats]:
        """The paths with the part's numbers for their links, and their fees for `settle`."""
        return self.routing.paths.renumbered(part.places), np.zeros(len(self.routing.parts))

    def _renew_paths(self) -> None:
        self.routing.renew(self._weights * self._airtime)

    def _flows(self, objective: float, traffic: Floats, schedule: Ragged, durations: Floats) -> Flows:
        """The routing on the instance's links. A large one is split into demands only on request."""
        channels, instance, routing = self._channels, self._channels.instance, self.routing.copy()
        demands, links = len(instance.demands), len(instance.links)
        if channels.count == 1 and not instance.commodities.shared and fits_densely(demands, links):
            return routing.by_bundle() * objective  # Each bundle is one demand.
        spread = channels.spread(schedule.spread(durations, links)) if channels.count > 1 else None

        def by_demand() -> csr_array:
            flows = routing.by_commodity() * objective
            if instance.commodities.shared:
                flows = split_by_demand(self._network, flows, objective)[0]
            return flows if spread is None else flows @ spread

        return SparseFlows(demands, objective * (traffic if spread is None else traffic @ spread), by_demand)

    def _covering(self, airtimes: Floats, elapsed: float) -> tuple[Ragged, Floats]:
        """Sets that give these airtimes. The radios idle if cables need longer than these and `elapsed`."""
        sets, durations = colouring(self._channels, airtimes)
        idle = airtimes[self._network.wired].max(initial=0) - elapsed - durations.sum()
        if idle > 0:
            return sets.joined(Ragged.of([sets.members[:0]])), np.append(durations, idle)
        return sets, durations

    def _with_variations(self, part: Subnetwork, sets: Ragged, pressure: Floats, worst: float) -> Ragged:
        """Lets sets hand time to better sets like them, in amounts near the worst shortage."""
        rng, ends, sinr = self._rng, np.cumsum(self._durations), self._sinr
        count = _PARENTS_UNDER_SINR if sinr else _PARENTS_WITH_DIAGRAM if self._diagram else _PARENTS
        parents = np.searchsorted(ends, rng.random(count) * ends[-1])
        offers = 2 * worst * rng.random(count) ** 2
        kicks = rng.random((count, self._kicks))
        least_gain = 0.1 * self._penalty * worst + 1e-6  # Smaller gains are noise, and only add sets.
        search = part.graph.indptr, part.graph.indices, part.ledger
        starts, members, durations = varied(
            *search, *sets, self._durations, pressure, parents, offers, kicks, least_gain
        )
        return self._joined(sets, Ragged(starts, members), durations)

    def _with_heavy_sets(self, part: Subnetwork, sets: Ragged, weights: Floats) -> Ragged:
        """Every few rounds, adds heavy sets unlike the known ones. They get time if they earn it."""
        graph, rng, diagram = part.graph, self._rng, self._diagram
        if self._sinr:
            search = graph.indptr, graph.indices, part.ledger, np.repeat(weights, self._channels.count)
            starts = sets.taken(rng.integers(len(self._idle), size=_SEARCHES_UNDER_SINR)).rows()
            found = Ragged.of(
                [improved(*search, start, rng.random(_SEARCH_KICKS_UNDER_SINR)) for start in starts]
            )
            return self._joined(sets, found, np.zeros(len(starts)))
        if self._rounds % (1 + len(diagram) // _DIAGRAM_NODES_PER_ROUND if diagram else _SEARCH_EVERY):
            return sets
        if diagram:
            of_all = np.zeros(len(part.places))
            of_all[part.links[: part.on_air]] = weights
            least = 1.0 - self._weights[self._network.wired].sum()
            found = diagram.heavy_sets(of_all, least, _SETS_FROM_DIAGRAM, rng).renumbered(part.copy_places)
        else:
            weights = np.repeat(weights, self._channels.count)
            start = np.array(graph.greedy(weights * rng.random(len(weights))), np.int32)
            kicks = rng.random(_SEARCH_KICKS)
            found = Ragged.of([improved(graph.indptr, graph.indices, part.ledger, weights, start, kicks)])
        return self._joined(sets, found, np.zeros(len(found.starts) - 1))

    def _joined(self, sets: Ragged, further: Ragged, durations: Floats) -> Ragged:
        self._durations = np.concatenate([self._durations, durations])
        self._idle = np.concatenate([self._idle, np.zeros(len(durations), np.int64)])
        return sets.joined(further)

    def _subnetwork(self, all_priced: bool) -> Subnetwork:
        needed = (self._weights > 0) & all_priced & self._channels.instance.conflicts.listed
        needed[self.routing.paths.members] = True
        self._part = covering(self._channels, needed, self._part)
        return self._part

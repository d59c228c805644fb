"""What the shared master does for clique-cg: the last digits, a way out of a stall, and short schedules."""

from collections.abc import Iterator
from math import inf

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.solution import Solution
from suite.solvers.clique_cg.proof import Proof, lowered
from suite.solvers.clock import perf_counter
from suite.solvers.engine.master import Master, scheduled
from suite.solvers.routes import Routes
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND
from suite.solvers.search.exact import heaviest_set_within
from suite.solvers.search.local import heavy_set
from suite.solvers.toolkit.channels import Channels
lazy from suite.solvers.search.scip import heaviest_set_by_scip

_SMOOTHING = (0.95, 0.8, 0.5, 0.0)
"""The shares of the best proof's prices that are mixed into the master's. The last is plain pricing."""
_LEAST_GAIN = 1e-9
_EXACT_EVERY = 15
_FIRST_EFFORT, _EFFORT_PER_SCIP_NODE = 2 * EFFORT_PER_SECOND, EFFORT_PER_SECOND // 1000


class Closing:
    """The master, started on a solution's sets and paths. Its methods raise TimeoutError at the deadline."""

    def __init__(self, channels: Channels, start: Solution, deadline: float) -> None:
        self._channels, self._deadline, self._master = channels, deadline, Master(channels.instance)
        self._effort = _FIRST_EFFORT
        used = start.flows.sum(axis=0) > 0
        for links in start.sets or [np.empty(0, np.int32)]:
            self._master.add(np.sort(links[used[links]]))
        self._master.expect(start.flows)

    def solution(self) -> Solution:
        """The optimum over the known sets. It is a vertex, so it has few sets and paths."""
        self._optimum = optimum = self._master.solve(self._deadline)
        schedule = scheduled(self._channels.instance, self._master.sets, optimum.shares)
        return Solution(optimum.objective, *schedule, optimum.flows)

    def steps(self, proof: Proof, rng: np.random.Generator) -> Iterator[Solution | Proof]:
        """Column generation, until an exact search finds no set that improves the master.

        The duals are smoothed towards the best proof. Local search supplies the sets while it can.
        """
        network, conflicts = self._channels.network, self._channels.instance.conflicts
        routes, since_exact = Routes(network), 0
        while True:
            yield self.solution()
            duals = np.full(len(network.links), inf)
            np.minimum.at(duals, self._channels.original, self._optimum.duals)
            centre = proof.duals / routes.total_distance(proof.duals)
            mixtures = [lowered(routes, share * centre + (1 - share) * duals) for share in _SMOOTHING]
            improving, since_exact = False, since_exact + 1
            for prices in mixtures:
                improving |= self._add(heavy_set(conflicts, self._weights(prices), rng, kicks=300))
            if improving and since_exact < _EXACT_EVERY:
                continue
            for prices in mixtures:
                links, weight_bound = self._heaviest(self._weights(prices))
                yield (proof := min(proof, Proof(routes.bound(prices, weight_bound), prices)))
                improving, since_exact = self._add(links) or improving, 0
                if improving:
                    break
            if not improving:
                if weight_bound <= self._weights(prices)[links].sum() * (1 + 1e-7) or not conflicts.listed:
                    return
                self._effort *= 2

    def _weights(self, prices: Floats) -> Floats:
        return prices[self._channels.original] * self._channels.instance.capacities

    def _add(self, links: Ints) -> bool:
        """Fills the set up, and gives it to the master if it can improve that. Says whether it did."""
        instance = self._channels.instance
        weights = self._optimum.duals * instance.capacities
        links = np.array(instance.conflicts.fill(links, weights), np.int32)
        improves = weights[links].sum() > self._optimum.objective * (1 + _LEAST_GAIN)
        return bool(improves) and self._master.add(links) is not None

    def _heaviest(self, weights: Floats) -> tuple[Ints, float]:
        """By our own exact search, or by SCIP once that has given up. Both get a limited effort."""
        conflicts, seconds = self._channels.instance.conflicts, self._deadline - perf_counter()
        if seconds <= 0:
            raise TimeoutError
        effort = int(min(self._effort, EFFORT_PER_SECOND * seconds))
        links, bound = heaviest_set_within(conflicts, weights, effort)
        if bound < inf or not conflicts.listed:
            return links, bound
        return heaviest_set_by_scip(conflicts, weights, seconds, 1 + effort // _EFFORT_PER_SCIP_NODE)

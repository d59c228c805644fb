"""Plain column generation for a small network, for when clique-cg would first have to be compiled.

Compiling takes most of a minute. Here HiGHS does the heavy work, and the few kernels can run as Python.
"""

from collections.abc import Callable, Generator
from itertools import islice
from math import inf
from typing import ClassVar

import numpy as np

from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.solution import TOLERANCE, Solution
from suite.solvers.clique_cg.proof import Proof, prove
from suite.solvers.clique_cg.solver import PricedSolution, best_solution
from suite.solvers.clique_cg.stages import outcomes
from suite.solvers.clock import paused, perf_counter
from suite.solvers.compiling import runs_without_compiling
from suite.solvers.engine.master import Master, scheduled
from suite.solvers.routes import Routes
from suite.solvers.search.local import heavy_set
from suite.solvers.toolkit.channels import Channels

_MOST_LINKS = 1000
_GREEDY_SETS, _NOISE, _EXACT_SETS, _KICKS = 8, 0.5, 12, 50
_LEAST_GAIN = 1e-9
_PROOF_EVERY = 8
_EFFORT = 2_000_000
"""An exact search that runs as Python gets a few seconds."""


class ColdStart:
    """Decides whether a network is solved here, and solves it."""

    _seconds_left: ClassVar[float] = 15.0
    """For the whole process: one that solves many networks does better to compile."""

    @classmethod
    def suits(cls, instance: Instance) -> bool:
        """Whether the network is small, and clique-cg's first steps on it are not compiled."""

        def first_steps() -> object:
            return list(islice(outcomes(Channels(instance), np.random.default_rng(0), inf), 3))

        is_small = len(instance.links) <= _MOST_LINKS
        return is_small and cls._seconds_left > 0 and not runs_without_compiling(first_steps)

    @classmethod
    def solution(
        cls, instance: Instance, gap: float, on_progress: Callable[[PricedSolution], None]
    ) -> PricedSolution | None:
        """As `best_solution`, if the gap is reached soon. Like compiling, this is off the clock."""
        with paused():
            began = perf_counter()
            found = best_solution(instance, gap, cls._seconds_left, on_progress, method=plain_outcomes)
            cls._seconds_left -= perf_counter() - began
        return found if found.upper_bound <= found.objective * (1 + max(gap, TOLERANCE)) else None


def plain_outcomes(
    channels: Channels, rng: np.random.Generator, deadline: float
) -> Generator[Solution | Proof]:
    """Solutions and proofs, until it finds no set or gives up on a proof. May raise TimeoutError."""
    instance, conflicts = channels.instance, channels.instance.conflicts
    master, routes = Master(instance), Routes(channels.network)
    for link in np.unique(master.routes.packed_shortest(1 / instance.capacities)[2]):
        master.add(np.array(conflicts.fill([link], instance.capacities), np.int32))
    since_proof = 0
    while True:
        optimum = master.solve(deadline)
        yield Solution(optimum.objective, *scheduled(instance, master.sets, optimum.shares), optimum.flows)
        weights, least = optimum.duals * instance.capacities, optimum.objective * (1 + _LEAST_GAIN)
        noises = 1 + _NOISE * rng.random((_GREEDY_SETS, len(weights)))
        sets = [conflicts.greedy(weights * noise) for noise in (1, *noises)]
        since_proof += 1
        if since_proof == _PROOF_EVERY or all(weights[links].sum() <= least for links in sets):
            duals = np.full(len(channels.network.links), inf)
            np.minimum.at(duals, channels.original, optimum.duals)
            attempt, since_proof = prove(channels, routes, duals, Ragged.of([]), 0.0, _EFFORT), 0
            if attempt.proof.bound == inf:
                return
            yield attempt.proof
            if attempt.diagram:
                found = attempt.diagram.heavy_sets(weights, least, _EXACT_SETS, rng).rows()
            else:
                found = [*attempt.heavy_sets.rows(), heavy_set(conflicts, weights, rng, _KICKS)]
            sets += [conflicts.fill(links, weights) for links in found]
        added = [master.add(np.array(links, np.int32)) for links in sets if weights[links].sum() > least]
        if all(links is None for links in added):
            return

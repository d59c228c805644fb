"""The last digits, and short schedules: what the shared master does for clique-cg."""

from collections.abc import Iterator

import numpy as np

from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.proof import Proof, prove
from suite.solvers.engine.master import Master, scheduled

_SMOOTHING = (0.95, 0.8, 0.5, 0.0)


class Closing:
    """The master, started on a solution's sets and paths. Its methods raise TimeoutError at the deadline."""

    def __init__(self, instance: Instance, start: Solution, deadline: float) -> None:
        self._instance, self._deadline, self._master = instance, deadline, Master(instance)
        used = start.flows.sum(axis=0) > 0
        for links in start.sets:
            self._master.add(links[used[links]])
        self._master.expect(start.flows)

    def solution(self) -> Solution:
        """The optimum over the known sets. It is a vertex, so it has few sets and paths."""
        self._optimum = optimum = self._master.solve(self._deadline)
        return Solution(optimum.objective, *scheduled(self._master.sets, optimum.shares), optimum.flows)

    def findings(self, proof: Proof, effort: int) -> Iterator[Solution | Proof]:
        """Column generation on duals smoothed towards the best proof, until no set improves the master."""
        instance, routes, improving = self._instance, self._master.routes, True
        while improving:
            yield self.solution()
            duals, improving = self._optimum.duals, False
            weights = duals * instance.capacities
            for smoothing in _SMOOTHING:
                centre = proof.duals / routes.packed_shortest(proof.duals)[0].sum()
                found, heaviest = prove(
                    instance, routes, smoothing * centre + (1 - smoothing) * duals, effort
                )
                yield (proof := min(proof, found))
                links = np.array(instance.conflicts.fill(heaviest.links, weights), np.int32)
                improving |= bool(weights[links].sum() > self._optimum.objective) and self._master.add(links)

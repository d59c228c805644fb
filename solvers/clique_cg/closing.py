"""The last digits, and short schedules: what the shared master does for clique-cg."""

from collections.abc import Iterator

import numpy as np

from suite.instances.arrays import Ints
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.proof import Proof, prove
from suite.solvers.master import Master
from suite.solvers.routes import Routes

_SMOOTHING = (0.95, 0.8, 0.5, 0.0)


class Closing:
    """The master, started on a solution's sets and paths. Its methods raise TimeoutError at the deadline."""

    def __init__(self, instance: Instance, start: Solution, deadline: float) -> None:
        self._instance, self._deadline, self._master = instance, deadline, Master(instance)
        self._known: dict[bytes, Ints] = {}
        used = start.flows.sum(axis=0) > 0
        for links in start.sets:
            self._add(links[used[links]])
        self._master.expect(start.flows)

    def solution(self) -> Solution:
        """The optimum over the known sets. It is a vertex, so it has few sets and paths."""
        self._optimum = optimum = self._master.solve(self._deadline)
        sets, used = list(self._known.values()), np.flatnonzero(optimum.shares)
        return Solution(optimum.objective, [sets[k] for k in used], optimum.shares[used], optimum.flows)

    def findings(self, proof: Proof, effort: int) -> Iterator[Solution | Proof]:
        """Column generation on duals smoothed towards the best proof, until no set improves the master."""
        instance, routes, improving = self._instance, Routes(self._instance), True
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
                improving |= bool(weights[links].sum() > self._optimum.objective) and self._add(links)

    def _add(self, links: Ints) -> bool:
        if links.tobytes() in self._known:
            return False
        self._known[links.tobytes()] = links
        self._master.add(links)
        return True

"""The paper's maximum residual capacity."""

from suite.instances.arrays import Floats
from suite.solvers.base import Pricer, State
from suite.solvers.novelty import new_set
from suite.solvers.search import heavy_set

_IDLE = 1e-3


class Mrc(Pricer):
    """The set of bottleneck links with the most residual capacity: capacity less flow.

    Taken over all links, that sum is greatest for the same fast, idle links every time, and the method
    stalls at once. So only links that hold the master back count, and those that carry flow come first.
    The size of a dual plays no part.
    """

    name = "mrc"

    def propose(self, state: State) -> list[int]:
        flow = state.flows.sum(axis=0)
        residual = (self.instance.capacities - flow) * (state.duals > 0) * ((flow > 0) + _IDLE)
        return new_set(self._most, residual, state, self.rng)

    def _most(self, residual: Floats) -> list[int]:
        conflicts = self.instance.conflicts
        return conflicts.fill(heavy_set(conflicts, residual, self.rng), residual)

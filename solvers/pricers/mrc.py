"""The paper's maximum residual capacity."""

from suite.instances import Floats
from suite.solvers import Pricer, State, heavy_maximal_set, new_set

_BOTTLENECK = 0.25
_FILLER = 1e-3


class Mrc(Pricer):
    """The set of bottleneck links with the most residual capacity: capacity less flow.

    Taken over all links, that sum is greatest for the same fast, idle links every time, and the method
    stalls at once. So only bottlenecks count: links whose dual is at least a quarter of the largest. Of
    the readings tried on networks outside the splits, this one progressed fastest.
    """

    name = "mrc"

    def propose(self, state: State) -> list[int]:
        residual = self.instance.capacities - state.flows.sum(axis=0)
        counts = (state.duals >= _BOTTLENECK * state.duals.max()) + _FILLER * (state.duals > 0)
        return new_set(self._most, residual * counts, state, self.rng)

    def _most(self, residual: Floats) -> list[int]:
        return heavy_maximal_set(self.instance.conflicts, residual, residual, self.rng, kicks=200)

"""The paper's maximum residual capacity."""

import numpy as np

from suite.instances import Floats
from suite.solvers import Pricer, State, heavy_maximal_set, new_set

_BOTTLENECK = 0.25
"""A link is a bottleneck if its dual is at least this share of the largest."""
_TIE_BREAK = 1e-3
"""Any link with a positive dual counts this much, so that such links fill the rest of the set."""


class Mrc(Pricer):
    """The set of bottleneck links with the most residual capacity: capacity less flow.

    Taken over all links, that sum is greatest for the same fast, idle links every time, and the method
    stalls at once. So only bottlenecks count: links whose dual is at least a quarter of the largest. Of
    the readings tried on networks outside the splits, this one progressed fastest.
    """

    name = "mrc"

    def propose(self, state: State) -> list[int]:
        residual = self.instance.capacities - state.flows.sum(axis=0)
        is_bottleneck = state.duals >= _BOTTLENECK * state.duals.max()
        importance = np.where(is_bottleneck, 1.0, 0.0) + np.where(state.duals > 0, _TIE_BREAK, 0.0)
        return new_set(self._search, residual * importance, state, self.rng)

    def _search(self, residual: Floats) -> list[int]:
        return heavy_maximal_set(self.instance.conflicts, residual, residual, self.rng, kicks=200)

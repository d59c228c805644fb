"""Exact pricing on smoothed duals, the classical way to stabilise column generation."""

from math import inf
from typing import Annotated

from pydantic import Field

from suite.instances.arrays import Floats, Ints
from suite.solvers.base import Pricer, Proposal, State
from suite.solvers.exact import heaviest_set
from suite.solvers.novelty import improves
from suite.solvers.sweep import EFFORT_PER_SECOND, sweep

_FADED = 0.01
"""A link leaves the average when its weight falls under this share of the largest."""
_MOST_EFFORT = 10 * EFFORT_PER_SECOND


class Smoothed(Pricer):
    """The heaviest set under a running average of the duals, which damps their jumps."""

    name = "smoothed"
    solves_lp = True
    stochastic = False

    memory: Annotated[float, Field(ge=0, lt=1)] = 0.8
    """The share of the former prices in the next ones."""

    def setup(self) -> None:
        self._prices: Floats | None = None

    def propose(self, state: State) -> Proposal:
        conflicts, memory = self.instance.conflicts, self.memory
        former = state.duals if self._prices is None else self._prices
        weights = former * self.instance.capacities
        former = former * (weights > _FADED * weights.max())
        while True:
            self._prices = memory * former + (1 - memory) * state.duals
            links, weight_bound = self._heaviest(self._prices * self.instance.capacities)
            filled = conflicts.fill(links, state.weights)
            if memory == 0 or improves(state, filled):
                return Proposal(filled, weight_bound, self._prices)
            memory = max(2 * memory - 1, 0)  # this set is no use to the master: trust its duals more

    def _heaviest(self, weights: Floats) -> tuple[Ints, float]:
        """Smoothed duals price many links, which makes SCIP slow. It is left what the sweep cannot do."""
        swept = sweep(self.instance.conflicts, weights, _MOST_EFFORT)
        if swept.weight_bound < inf:
            return swept.links, swept.weight_bound
        return heaviest_set(self.instance.conflicts, weights)

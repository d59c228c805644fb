"""Exact pricing on smoothed duals, the classical way to stabilise column generation."""

from typing import Annotated

import numpy as np
from pydantic import Field

from suite.instances import Floats
from suite.solvers import Pricer, Proposal, State, heaviest_set, improves

_FADED = 0.01
"""A link leaves the average when its weight falls under this share of the largest."""


class Smoothed(Pricer):
    """The heaviest set under a running average of the duals, which damps their jumps."""

    name = "smoothed"
    solves_lp = True

    memory: Annotated[float, Field(ge=0, lt=1)] = 0.8
    """The share of the former prices in the next ones."""

    def setup(self) -> None:
        self._prices: Floats | None = None

    def propose(self, state: State) -> Proposal:
        conflicts, memory = self.instance.conflicts, self.memory
        former = state.duals if self._prices is None else self._prices
        weights = former * self.instance.capacities
        former = np.where(weights > _FADED * weights.max(), former, 0.0)
        while True:
            self._prices = memory * former + (1 - memory) * state.duals
            links, weight_bound = heaviest_set(conflicts, self._prices * self.instance.capacities)
            filled = conflicts.fill(links, state.weights)
            if memory == 0 or improves(state, filled):
                return Proposal(filled, weight_bound, self._prices)
            # The set cannot improve the master, so the present duals get twice the share.
            memory = max(2 * memory - 1, 0)

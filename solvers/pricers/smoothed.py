"""Exact pricing on smoothed duals, the classical way to stabilise column generation."""

from typing import Annotated

from pydantic import Field

from suite.instances import Floats
from suite.solvers import Pricer, Proposal, QuickestSearch, State, improves

_LIGHT = 0.07
"""The search leaves out the links that weigh less than this share of the largest, and those fill the set up.

They are most of the links and would take most of the time, but save no iterations on the validation streams.
"""


class Smoothed(Pricer):
    """The heaviest set under a running average of the duals, which damps their jumps."""

    name = "smoothed"
    solves_lp = True

    memory: Annotated[float, Field(ge=0, lt=1)] = 0.8
    """The share of the former prices in the next ones."""

    def setup(self) -> None:
        self._prices: Floats | None = None
        self._search = QuickestSearch(self.instance.conflicts)

    def propose(self, state: State) -> Proposal:
        conflicts, memory = self.instance.conflicts, self.memory
        former = state.duals if self._prices is None else self._prices
        while True:
            self._prices = memory * former + (1 - memory) * state.duals
            weights = self._prices * self.instance.capacities
            counted = weights > (_LIGHT * weights.max() if memory else 0)
            links, weight_bound = self._search.heaviest_set(weights * counted)
            filled = conflicts.fill(links, weights)
            if memory == 0 or improves(state, filled):
                return Proposal(filled, weight_bound, self._prices * counted)
            # The set cannot improve the master, so the present duals get twice the share.
            memory = max(2 * memory - 1, 0)

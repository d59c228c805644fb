"""The paper's MWIS: textbook column generation."""

from suite.solvers.base import Pricer, Proposal, State
from suite.solvers.exact import heaviest_set


class Mwis(Pricer):
    """The heaviest set, exactly. Its weight proves a bound on the optimum."""

    name = "mwis"
    solves_lp = True
    stochastic = False

    def propose(self, state: State) -> Proposal:
        links, weight_bound = heaviest_set(self.instance.conflicts, state.weights)
        return Proposal(self.instance.conflicts.fill(links, state.weights), weight_bound)

"""Exact pricing at its quickest."""

from suite.solvers import Pricer, Proposal, State
from suite.solvers.search.quickest import QuickestSearch


class Exact(Pricer):
    """The heaviest set, exactly, by the search that is quickest for the network's rules and the weights."""

    name = "exact"
    solves_lp = True

    def setup(self) -> None:
        self._search = QuickestSearch(self.instance.conflicts)

    def propose(self, state: State) -> Proposal:
        links, weight_bound = self._search.heaviest_set(state.weights)
        return Proposal(self.instance.conflicts.fill(links, state.weights), weight_bound)

"""Exact pricing at its quickest."""

from suite.solvers import Pricer, Proposal, State, heaviest_set


class Exact(Pricer):
    """The heaviest set, exactly, by the search that is quickest under the network's rules."""

    name = "exact"
    solves_lp = True

    def propose(self, state: State) -> Proposal:
        links, weight_bound = heaviest_set(self.instance.conflicts, state.weights)
        return Proposal(self.instance.conflicts.fill(links, state.weights), weight_bound)

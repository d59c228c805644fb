"""The paper's MWIS: textbook column generation."""

from suite.solvers import Pricer, Proposal, State, heaviest_set_by_scip


class Mwis(Pricer):
    """The heaviest set, exactly. Its weight proves a bound on the optimum."""

    name = "mwis"
    solves_lp = True

    def propose(self, state: State) -> Proposal:
        links, weight_bound = heaviest_set_by_scip(self.instance.conflicts, state.weights)
        return Proposal(self.instance.conflicts.fill(links, state.weights), weight_bound)

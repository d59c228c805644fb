"""The paper's MWIS: textbook column generation."""

from suite.solvers import BranchAndCut, Pricer, Proposal, State


class Mwis(Pricer):
    """The heaviest set, exactly, by SCIP. Its weight proves a bound on the optimum."""

    name = "mwis"
    solves_lp = True

    def setup(self) -> None:
        self._search = BranchAndCut()

    def propose(self, state: State) -> Proposal:
        links, weight_bound = self._search.heaviest_set(self.instance.conflicts, state.weights)
        return Proposal(self.instance.conflicts.fill(links, state.weights), weight_bound)

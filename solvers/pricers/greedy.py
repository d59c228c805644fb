"""The paper's Greedy."""

from suite.solvers.base import Pricer, State


class Greedy(Pricer):
    """The heaviest link that still fits, again and again."""

    name = "greedy"

    def propose(self, state: State) -> list[int]:
        return self.instance.conflicts.greedy(state.weights)

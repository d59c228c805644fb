"""The paper's Greedy."""

from suite.solvers import Pricer, State, new_set


class Greedy(Pricer):
    """The heaviest link that still fits, again and again."""

    name = "greedy"

    def propose(self, state: State) -> list[int]:
        return new_set(self.instance.conflicts.greedy, state.weights, state, self.rng)

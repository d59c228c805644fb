"""The paper's Greedy."""

from suite.solvers import Pricer, State, new_set, several_sets


class Greedy(Pricer):
    """The heaviest link that still fits, again and again."""

    name = "greedy"

    def propose(self, state: State) -> list[int] | list[list[int]]:
        greedy = self.instance.conflicts.greedy
        links = new_set(greedy, state.weights, state, self.rng)
        return links if state.columns == 1 else several_sets(links, greedy, state.weights, state)

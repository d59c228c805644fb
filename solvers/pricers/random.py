"""The paper's Random."""

from suite.solvers import Pricer, State


class Random(Pricer):
    """A maximal set, from the links in a random order."""

    name = "random"

    def propose(self, state: State) -> list[int]:
        return self.instance.conflicts.greedy(self.rng.random(len(state.weights)))

"""The paper's RL pricer (section III)."""

from typing import TYPE_CHECKING, Literal

from suite.solvers import State, new_set
from suite.solvers.learning import LinkFeatures, TrainedPricer
from suite.solvers.pricers.rl.features import link_vectors

if TYPE_CHECKING:
    from torch import nn


class Rl(TrainedPricer):
    """The greedy set under clues that an attention network derives from the links and the known sets."""

    name = "rl"

    scores: Literal["network", "duals"] = "network"
    """The control: `duals` searches the plain weights."""

    def build(self) -> "nn.Module":
        from suite.solvers.pricers.rl.network import Policy

        return Policy()

    def setup(self) -> None:
        self._history = LinkFeatures(self.instance)

    def propose(self, state: State) -> list[int]:
        clues = state.weights
        if self.scores == "network":
            clues = self.network.clues(link_vectors(self._history.update(state)), state.sets)
        return new_set(self.instance.conflicts.greedy, clues, state, self.rng)

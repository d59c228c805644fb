"""The paper's RL pricer (section III)."""

from typing import TYPE_CHECKING, Literal

from suite.solvers.base import State
from suite.solvers.learning.features import LinkFeatures
from suite.solvers.learning.rl_features import link_vectors
from suite.solvers.learning.trained import TrainedPricer
from suite.solvers.novelty import new_set

if TYPE_CHECKING:
    from torch import nn


class Rl(TrainedPricer):
    """The greedy set under clues that an attention network derives from the links and the known sets."""

    name = "rl"

    scores: Literal["network", "duals"] = "network"
    """The control: `duals` searches the plain weights."""

    def build(self) -> "nn.Module":
        from suite.solvers.learning.rl_network import Policy

        return Policy()

    def setup(self) -> None:
        self._history = LinkFeatures(self.instance)

    def propose(self, state: State) -> list[int]:
        clues = state.weights
        if self.scores == "network":
            clues = self.network.clues(link_vectors(self._history.update(state)), state.sets)
        return new_set(self.instance.conflicts.greedy, clues, state, self.rng)

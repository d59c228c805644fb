"""Graph-Q-SAT (Kurin et al., 2019) on the conflict graph: section 3.2.1 of the survey by Dollinger et al."""

from typing import TYPE_CHECKING

import numpy as np

from suite.instances.arrays import Floats
from suite.solvers.base import State
from suite.solvers.learning.features import FEATURES, LinkFeatures, Matrix
from suite.solvers.learning.trained import TrainedPricer
from suite.solvers.q_learning.rules import improving_set

if TYPE_CHECKING:
    from torch import Tensor, nn

_USUAL_LOG_PENALTY = -4.0


def log_penalties(outputs: "Tensor") -> "Tensor":
    """log(-Q) of each link: column 0 if it is left out, and column 1, which is less, if it is taken."""
    from torch import stack
    from torch.nn.functional import softplus

    left_out = outputs[:, 0] + _USUAL_LOG_PENALTY
    return stack([left_out, left_out - softplus(outputs[:, 1])], dim=1)


def advantages(outputs: "Tensor") -> Floats:
    """By how much each link's Q-value is higher if it is taken."""
    penalties = np.exp(log_penalties(outputs.double()).numpy(force=True))
    return penalties[:, 0] - penalties[:, 1]


class GraphQ(TrainedPricer):
    """A graph network gives each link a Q-value for taking it and one for leaving it out.

    A set's Q-value is the sum over all links, so the best set is the heaviest under the differences.
    """

    name = "graph-q"

    def build(self) -> "nn.Module":
        from suite.solvers.learning.layers import GraphNetwork

        return GraphNetwork(len(FEATURES), 2)

    def setup(self) -> None:
        from suite.solvers.learning.layers import LinkGraph

        self._features, self._device = LinkFeatures(self.instance), next(self.network.parameters()).device
        self._graph = LinkGraph.of([self.instance], self._device)

    def scores(self, features: Matrix) -> Floats:
        """The advantage of taking each link."""
        import torch

        with torch.inference_mode():
            return advantages(self.network(torch.from_numpy(features).to(self._device), self._graph))

    def propose(self, state: State) -> list[int]:
        scores = self.scores(self._features.update(state).matrix())
        return improving_set(self.instance.conflicts, scores, state, self.rng)

"""Graph-Q-SAT (Kurin et al., 2019) on the conflict graph: section 3.2.1 of the survey by Dollinger et al."""

lazy import torch
lazy from torch import Tensor, nn, stack
lazy from torch.nn.functional import softplus

from suite.instances import Floats
from suite.solvers import State
from suite.solvers.learning import FEATURES, LinkFeatures, Matrix, TrainedPricer
from suite.solvers.pricers.q_learning.rules import improving_set
lazy from suite.solvers.learning import GraphNetwork, LinkGraph

_USUAL_LOG_PENALTY = -4.0
"""Added to the network's output, so that fresh weights start at the right order of magnitude."""


def log_penalties(outputs: Tensor) -> Tensor:
    """log(-Q) of each link: column 0 if it is left out, and column 1, which is less, if it is taken."""
    left_out = outputs[:, 0] + _USUAL_LOG_PENALTY
    return stack([left_out, left_out - softplus(outputs[:, 1])], dim=1)


def urgencies(outputs: Tensor) -> Floats:
    """The penalty that each link will pay if it is left out now.

    What it would save by being taken is a worse guide, as that mostly moves the penalty to other links.
    """
    return log_penalties(outputs.double())[:, 0].exp().numpy(force=True)


class GraphQ(TrainedPricer):
    """A graph network gives each link a Q-value for taking it and one for leaving it out.

    The set is a heavy one under the penalties of being left out.
    """

    name = "graph-q"

    def build(self) -> nn.Module:
        return GraphNetwork(len(FEATURES), 2)

    def setup(self) -> None:
        self._features, self._device = LinkFeatures(self.instance), next(self.network.parameters()).device
        self._graph = LinkGraph.of([self.instance], self._device)

    def scores(self, features: Matrix) -> Floats:
        """The urgency of each link."""
        with torch.inference_mode():
            return urgencies(self.network(torch.from_numpy(features).to(self._device), self._graph))

    def propose(self, state: State) -> list[int]:
        scores = self.scores(self._features.update(state).matrix())
        return improving_set(self.instance.conflicts, scores, state, self.rng)

"""A deep Q-network as a controller, as in sections 2.3 and 3.1 of the survey by Dollinger et al."""

lazy from torch import nn

from suite.instances import Floats
from suite.solvers.pricers.q_learning.controller import Controller
from suite.solvers.pricers.q_learning.rules import RULES
from suite.solvers.pricers.q_learning.situation import SIGNS
lazy from suite.solvers.learning import mlp


class Dqn(Controller):
    """A small network says which cheap rule gains most for its cost."""

    name = "dqn"

    def build(self) -> nn.Module:
        return mlp(len(SIGNS), 32, 32, len(RULES))

    def values(self, situation: Floats) -> Floats:
        return self.network(self.network[0].weight.new_tensor(situation)).numpy(force=True)

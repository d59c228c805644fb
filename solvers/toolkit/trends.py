"""What a run's past says about each link."""

from typing import Self

import numpy as np

from suite.instances.instance import Instance
from suite.solvers.base import State

_MEMORY = 0.7


class Trends:
    """Follows one run: `update` it with every state."""

    def __init__(self, instance: Instance) -> None:
        self.smoothed = np.zeros(len(instance.links))
        """A running average of the weights, in units of the objective."""
        self.uses = np.zeros(len(instance.links))
        """In how many known sets each link is."""
        self._known = 0

    def update(self, state: State) -> Self:
        """Takes in the next state."""
        memory = _MEMORY if self._known else 0.0
        self.smoothed = memory * self.smoothed + (1 - memory) * state.weights / state.objective
        for links in state.sets[self._known :]:
            self.uses[links] += 1
        self.state, self._known = state, len(state.sets)
        return self

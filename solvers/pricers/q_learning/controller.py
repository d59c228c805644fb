"""The base of pricers that choose a cheap rule in each iteration."""

from abc import abstractmethod
from pathlib import Path
from typing import Literal

import numpy as np

from suite.instances import Floats
from suite.solvers import State
from suite.solvers.learning import LinkFeatures, TrainedPricer
from suite.solvers.pricers.q_learning.exploration import epsilon_greedy
from suite.solvers.pricers.q_learning.rules import RULES
from suite.solvers.pricers.q_learning.situation import Situation


class Controller(TrainedPricer):
    """Plays the rule with the highest Q-value."""

    rule: Literal["learned", "random", "greedy", "search", "smoothed", "unworn", "loaded", "routed"] = (
        "learned"
    )
    """The controls: a uniformly random rule in each iteration, or always the same one."""

    @abstractmethod
    def values(self, situation: Floats) -> Floats:
        """The Q-value of each of RULES."""

    def weight_files(self) -> list[Path]:
        return super().weight_files() if self.rule == "learned" else []

    def load(self) -> None:
        if self.rule == "learned":
            super().load()

    def setup(self) -> None:
        self._features, self._situation = LinkFeatures(self.instance), Situation()

    def propose(self, state: State) -> list[int]:
        situation = self._situation(self._features.update(state))
        if self.rule == "learned":
            values = self.values(situation)
        elif self.rule == "random":
            values = np.zeros(len(RULES))  # a tie, which is broken at random
        else:
            values = np.array([name == self.rule for name in RULES], float)
        rule = list(RULES.values())[epsilon_greedy(values, 0.0, self.rng)]
        return rule.links(self.instance.conflicts, self._features, self.rng)

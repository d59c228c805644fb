"""Trains dqn."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from suite.solvers.pricers.q_learning.deep import DeepQTrainer
from suite.solvers.pricers.q_learning.dqn.pricer import Dqn
from suite.solvers.pricers.q_learning.episodes import Task, rule_episode
from suite.solvers.pricers.q_learning.replay import Transition
from suite.solvers.pricers.q_learning.rules import RULES
from suite.solvers.pricers.q_learning.update import q_target

_REWARD_SCALE = 0.05
"""Brings the Q-values near 1."""


class DqnTrainer(DeepQTrainer):
    """The reward is utility per resource: the gain in `z` over the cost of the rule."""

    solver = Dqn
    pricer: Dqn
    rounds = 6
    capacity, batch = 100_000, 256

    @staticmethod
    def episode(task: Task, pricer: Dqn, epsilon: float, rng: np.random.Generator) -> Iterator[Transition]:
        costs = [rule.cost for rule in RULES.values()]
        for step in rule_episode(task, pricer, epsilon, rng):
            yield replace(step, reward=_REWARD_SCALE * step.reward / costs[step.action])

    def loss(self, steps: list[Transition], discounts: Tensor) -> Tensor:
        with torch.no_grad():
            best_next = self.target(self.tensor([step.after for step in steps])).amax(dim=1)
        targets = q_target(self.tensor([step.reward for step in steps]), discounts, best_next)
        values = self.pricer.network(self.tensor([step.before for step in steps]))
        return (values[range(len(steps)), [step.action for step in steps]] - targets).square().mean()

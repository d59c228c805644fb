"""Trains q-table."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from suite.instances import Instance
from suite.solvers.learning import Trainer
from suite.solvers.pricers.q_learning.episodes import Task, rule_episode
from suite.solvers.pricers.q_learning.exploration import epsilon_at
from suite.solvers.pricers.q_learning.q_table.pricer import QTable, cell
from suite.solvers.pricers.q_learning.replay import Transition
from suite.solvers.pricers.q_learning.update import q_update

_RATE_DECAY = 0.8
"""An entry's learning rate is `1 / visits ** _RATE_DECAY`. Any exponent in (0.5, 1] converges."""


class QTableTrainer(Trainer):
    """One Q update after each iteration. The next one depends on it, so the episodes take turns."""

    solver = QTable
    pricer: QTable
    rounds = 6

    discount: float = 0.7
    networks: int = 40
    """Networks per round."""
    episodes: int = 3
    """Episodes on each network."""

    def setup(self) -> None:
        self._visits = np.zeros(self.pricer.network.table.shape)

    def learn(self, instances: Iterator[Instance], progress: float) -> float:
        errors = [
            self.update(step)
            for task in self.workers.map(Task.of, islice(instances, self.networks))
            for _ in range(self.episodes)
            for step in rule_episode(task, self.pricer, epsilon_at(progress), self.rng)
        ]
        return float(np.mean(errors)) if errors else np.nan

    def update(self, step: Transition) -> float:
        """Learns from one step, and gives the square of its temporal difference."""
        table, entry = self.pricer.network.cpu().table.numpy(), (*cell(step.before), step.action)
        self._visits[entry] += 1
        former, rate = table[entry], self._visits[entry] ** -_RATE_DECAY
        discount = 0.0 if step.final else self.discount
        table[entry] = q_update(former, rate, step.reward, discount, table[cell(step.after)].max())
        return ((table[entry] - former) / rate) ** 2

"""Deep Q-learning: play, remember, and fit the network to targets from an older copy of it."""

import copy
from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from suite.instances import Instance
from suite.solvers.learning import Trainer
from suite.solvers.pricers.q_learning.episodes import Task
from suite.solvers.pricers.q_learning.exploration import epsilon_at
from suite.solvers.pricers.q_learning.replay import Replay, Transition


class DeepQTrainer(Trainer):
    """A subclass says how an episode is played, and what a batch's loss is."""

    capacity: ClassVar[int]
    batch: ClassVar[int]
    target_period: ClassVar[int] = 50
    """The number of updates between one copy of the network to the target network and the next."""

    discount: float = 0.9
    learning_rate: float = 2e-3
    """The first learning rate; it falls linearly to 0."""
    networks: int = 40
    """Networks per round."""
    episodes: int = 3
    """Episodes on each network."""
    updates: int = 300
    """Gradient steps per round."""

    def setup(self) -> None:
        self.replay, self.target = Replay(self.capacity), copy.deepcopy(self.pricer.network)
        self._optimiser = torch.optim.Adam(self.pricer.network.parameters(), foreach=True)
        self._updated = 0

    @staticmethod
    @abstractmethod
    def episode(task: Task, pricer: Any, epsilon: float, rng: np.random.Generator) -> Iterator[Transition]:
        """Plays one episode, and gives its steps."""

    @abstractmethod
    def loss(self, steps: list[Transition], discounts: Tensor) -> Tensor:
        """How far the network is from the Q targets of these steps."""

    def learn(self, instances: Iterator[Instance], progress: float) -> float:
        experience = partial(self._experience, self.episodes, epsilon_at(progress))
        self.replay.add(chain.from_iterable(self.play(experience, islice(instances, self.networks))))
        return self.fit(progress)

    @classmethod
    def _experience(
        cls, episodes: int, epsilon: float, network: Any, instance: Instance, rng: np.random.Generator
    ) -> list[Transition]:
        """The steps of so many episodes on one instance."""
        task, pricer = Task.of(instance), cls.solver()
        pricer.network = network
        return [step for _ in range(episodes) for step in cls.episode(task, pricer, epsilon, rng)]

    def fit(self, progress: float) -> float:
        """Makes a round's updates on samples from the replay buffer. Gives their mean loss."""
        if not self.replay:
            return np.nan
        self._optimiser.param_groups[0]["lr"] = self.learning_rate * (1 - progress)
        losses = []
        for _ in range(self.updates):
            steps = self.replay.sample(self.batch, self.rng)
            loss = self.loss(steps, self.tensor([0.0 if step.final else self.discount for step in steps]))
            self._optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.pricer.network.parameters(), 1.0, foreach=True)
            self._optimiser.step()
            losses.append(loss.item())
            self._updated += 1
            if self._updated % self.target_period == 0:
                self.target.load_state_dict(self.pricer.network.state_dict())
        return float(np.mean(losses)) if losses else np.nan

    def tensor(self, values: object) -> Tensor:
        """The numbers, as the network takes them."""
        return torch.from_numpy(np.asarray(values, np.float32)).to(self.device)

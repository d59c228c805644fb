"""Trains rl: a warm start by imitation, then policy gradients from a critic through the greedy search."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from suite.instances import InputError, Instance
from suite.solvers.learning import Trainer
from suite.solvers.pricers.rl.blackbox import search
from suite.solvers.pricers.rl.episodes import Moment, curriculum, episode
from suite.solvers.pricers.rl.features import PRIMAL_INPUTS
from suite.solvers.pricers.rl.network import Critic
from suite.solvers.pricers.rl.pricer import Rl

_BATCH = 2
_CRITIC_WEIGHT = 0.02
"""Scales the gradient so that lambda times it is about as large as a clue. A smaller one changes no set."""


class RlTrainer(Trainer):
    """A round plays episodes, and then updates the critic and the policy on their steps."""

    solver = Rl
    rounds = 16
    validations = 4

    duals: bool = True
    """Whether the policy sees the duals, which the paper's state does not list."""
    warm_start: float = 0.5
    """The share of the rounds in which the policy imitates the teacher."""
    anchor: float = 3.0
    """The weight of imitation in the loss after the warm start."""
    episodes: int = 24
    """Episodes per round."""
    updates: int = 200
    """Gradient steps per round."""
    rate: float = 3e-3
    """The learning rate of the critic and of imitation."""
    policy_rate: float = 2e-4
    """The learning rate of the policy gradient."""

    def setup(self) -> None:
        if self.warm_start > 1:
            raise InputError(f"warm_start is a share of the rounds, at most 1, not {self.warm_start}.")
        policy, self.critic = self.pricer.network, Critic().to(self.device)
        policy.visible[PRIMAL_INPUTS:] = float(self.duals)
        self.critic_optimiser = torch.optim.Adam(self.critic.parameters(), self.rate, fused=True)
        self.imitation_optimiser = torch.optim.Adam(policy.parameters(), self.rate, fused=True)
        self.policy_optimiser = torch.optim.Adam(policy.parameters(), self.policy_rate, fused=True)

    def learn(self, instances: Iterator[Instance], progress: float) -> float:
        lessons = curriculum(instances, self.episodes, progress)
        steps = [step for each in lessons for step in episode(self.pricer.network, each, self.rng)]
        batches = [
            [steps[k] for k in row] for row in self.rng.integers(len(steps), size=(self.updates, _BATCH))
        ]
        errors = [
            _descend(self.critic_optimiser, [self._critic_error(*step) for step in batch])
            for batch in batches
        ]
        warming = progress < self.warm_start
        optimiser = self.imitation_optimiser if warming else self.policy_optimiser
        if warming:
            optimiser.param_groups[0]["lr"] = self.rate * (1 - progress / self.warm_start)
        for batch in batches:
            _descend(optimiser, [self._policy_loss(moment, warming) for moment, _ in batch])
        return float(np.mean(errors))

    def _critic_error(self, moment: Moment, gain: float) -> Tensor:
        vectors = self._tensor(moment.vectors)
        chosen = vectors.new_zeros(len(vectors))
        chosen[moment.chosen] = 1
        return (self.critic(vectors, moment.reached, chosen) - gain) ** 2

    def _policy_loss(self, moment: Moment, warming: bool) -> Tensor:
        vectors = self._tensor(moment.vectors)
        logits = self.pricer.network(vectors, moment.sets)
        imitation = binary_cross_entropy_with_logits(logits, self._tensor(moment.advice))
        if warming:
            return imitation
        value = self.critic(vectors, moment.reached, search(logits.sigmoid(), moment.conflicts))
        return self.anchor * imitation - _CRITIC_WEIGHT * value

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)


def _descend(optimiser: torch.optim.Optimizer, losses: list[Tensor]) -> float:
    optimiser.zero_grad()
    total = torch.stack(losses).sum()
    total.backward()
    optimiser.step()
    return total.item() / len(losses)

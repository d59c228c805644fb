"""Trains rl: a warm start by imitation, then policy gradients from the gains of the sets that it tries."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from suite.instances import InputError, Instance
from suite.solvers.learning import Trainer
from suite.solvers.pricers.rl.episodes import Moment, curriculum, episode, step_share
from suite.solvers.pricers.rl.features import PRIMAL_INPUTS
from suite.solvers.pricers.rl.pricer import Rl

_BATCH = 12
_ROUNDS_KEPT = 10
"""Updates draw on the episodes of this many rounds."""
_TEMPERATURE = 0.1
"""A set whose clues add up to 10% more is taken to be about e times as likely."""
_SMALL_GAIN = 1e-3
"""Keeps rounding errors from counting as rewards in a state where no set gains."""


class RlTrainer(Trainer):
    """A round plays episodes, and then updates the policy on their steps."""

    solver = Rl
    rounds = 32
    splits = ("random-medium", "grid-medium", "random-small", "office", "random-120", "grid-120")
    validations = 2

    duals: bool = True
    """Whether the policy sees the duals, which the paper's state does not list."""
    warm_start: float = 0.25
    """The share of the rounds in which the policy only imitates the teacher."""
    anchor: float = 3.0
    """The weight of imitation in the loss after the warm start."""
    tries: int = 3
    """How many sets the master judges in each state, beside the policy's own."""
    episodes: int = 24
    """Episodes per round."""
    updates: int = 120
    """Gradient steps per round."""
    rate: float = 6e-3
    """The learning rate of the warm start."""
    policy_rate: float = 4e-3
    """The first learning rate of the policy gradient. Both fall linearly."""

    def setup(self) -> None:
        if self.warm_start > 1:
            raise InputError(f"warm_start is a share of the rounds, at most 1, not {self.warm_start}.")
        self.pricer.network.visible[PRIMAL_INPUTS:] = float(self.duals)
        self.optimiser = torch.optim.Adam(self.pricer.network.parameters(), fused=True)
        self.memory: deque[list[Moment]] = deque(maxlen=_ROUNDS_KEPT * self.episodes)

    def learn(self, instances: Iterator[Instance], progress: float) -> float:
        warming = progress < self.warm_start
        lessons = curriculum(instances, self.episodes, progress)
        played = self.play(partial(episode, tries=0 if warming else self.tries), lessons)
        self.memory.extend(moments for moments in played if moments)
        if not self.memory:  # Every network so far began at its target.
            return math.nan
        self.optimiser.param_groups[0]["lr"] = (self.rate if warming else self.policy_rate) * (1 - progress)
        return float(np.mean([self._update(warming) for _ in range(self.updates)]))

    def _update(self, warming: bool) -> float:
        # Every episode weighs the same, however long it is, as every instance does on the leaderboard.
        episodes = [self.memory[number] for number in self.rng.integers(len(self.memory), size=_BATCH)]
        batch = [moments[self.rng.integers(len(moments))] for moments in episodes]
        vectors = [self._tensor(moment.vectors) for moment in batch]
        logits = self.pricer.network(vectors, [moment.sets for moment in batch])
        loss = self._imitation_error(logits, batch)
        if not warming:
            loss = self.anchor * loss - self._reward(logits, batch)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return loss.item()

    def _reward(self, logits: Tensor, batch: Sequence[Moment]) -> Tensor:
        """A step's gain says less about a long run than about a short one, so large networks weigh less."""
        by_state = zip(logits.split([len(moment.vectors) for moment in batch]), batch, strict=True)
        rewards = [
            step_share(len(own))
            * expected_reward(own, self._tensor(moment.tried), self._tensor(moment.gains))
            for own, moment in by_state
        ]
        return torch.stack(rewards).mean()

    def _imitation_error(self, logits: Tensor, batch: Sequence[Moment]) -> Tensor:
        advice = self._tensor(np.concatenate([moment.advice for moment in batch]))
        counts = np.array([len(moment.advice) for moment in batch])
        shares = self._tensor(np.repeat(1 / (counts * len(batch)), counts))
        return binary_cross_entropy_with_logits(logits, advice, shares, reduction="sum")

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)


def expected_reward(logits: Tensor, tried: Tensor, gains: Tensor) -> Tensor:
    """The mean gain, as a share of the best, of a policy that prefers the tried sets with the higher clues.

    Its gradient is the policy gradient over those sets. Like the paper's eq. 15, it raises the clues of a
    better set and lowers those of a worse one, and leaves alone the links that they share.
    """
    heaviness = (tried @ logits.sigmoid() + 1e-12).log()
    return (heaviness / _TEMPERATURE).softmax(dim=0) @ gains / (gains.max() + _SMALL_GAIN)

"""Trains gnn to predict the teacher's prices and loads, in the states of its own runs (DAgger)."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits

from suite.instances import Instance
from suite.solvers import iterate
from suite.solvers.learning import Hindsight, LinkGraph, Matrix, Trainer
from suite.solvers.pricers.gnn.features import RouteFeatures
from suite.solvers.pricers.gnn.pricer import FORECAST_EVERY, Gnn

_LOAD_POWER = 0.25
"""A light load must count nearly as much as a heavy one: missing a link is far worse than a spare one."""
_EARLY_STAGES, _LAST_STAGE = (1.0, 0.5), (0.3, 3.0)
"""The weights in the loss of the errors in price and in use."""
_REMEMBERED_LINKS = 160_000
"""The oldest lessons are dropped when the others have this many links in all."""
_BATCH = 4
_ITERATIONS = 30
"""A training run ends after this many iterations at the latest."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """The features of some states of one run, and what should be predicted in all of them."""

    routes: RouteFeatures
    states: list[NDArray[np.float16]]
    answers: Matrix


class GnnTrainer(Trainer):
    """A round plays new instances, and then learns from the latest few hundred."""

    solver = Gnn
    rounds = 30
    validations = 3

    episodes: int = 40
    """New instances per round."""
    updates: int = 250
    """Gradient steps per round."""
    rate: float = 3e-3
    """The first learning rate; it falls linearly."""

    def setup(self) -> None:
        self.optimiser = torch.optim.AdamW(self.pricer.network.parameters(), self.rate, fused=True)
        self.lessons: deque[Lesson] = deque()

    def learn(self, instances: Iterator[Instance], progress: float) -> float:
        self.lessons.extend(map(self._played, islice(instances, self.episodes)))
        while sum(len(lesson.answers) for lesson in islice(self.lessons, 1, None)) > _REMEMBERED_LINKS:
            self.lessons.popleft()
        self.optimiser.param_groups[0]["lr"] = self.rate * (1 - progress)
        chances = np.sqrt([len(lesson.states) for lesson in self.lessons])
        batches = self.rng.choice(len(chances), (self.updates, _BATCH), p=chances / chances.sum())
        return float(np.mean([self._update([self.lessons[k] for k in batch]) for batch in batches]))

    def _played(self, instance: Instance) -> Lesson:
        hindsight, states = Hindsight.of(instance, self.rng), []
        player = Gnn()
        player.network = self.pricer.network
        for step in islice(iterate(player, instance, int(self.rng.integers(2**32))), 1, _ITERATIONS + 1):
            if player.history.state.iteration % FORECAST_EVERY == 0:
                states.append(player.history.matrix().astype(np.float16))
            if step.state.objective >= hindsight.target:
                break
        answers = np.column_stack([hindsight.prices, hindsight.loads**_LOAD_POWER])
        return Lesson(player.routes, states, answers.astype(np.float32))

    def _update(self, batch: list[Lesson]) -> float:
        states = [lesson.states[self.rng.integers(len(lesson.states))] for lesson in batch]
        features = self._stacked(states)
        answers = self._stacked([lesson.answers for lesson in batch])
        routes = [lesson.routes for lesson in batch]
        graph = LinkGraph.of([each.instance for each in routes], self.device)
        logits = self.pricer.network(features, graph, routes, self.rng)
        errors = binary_cross_entropy_with_logits(logits, answers.expand_as(logits), reduction="none").mean(1)
        early, last = errors[:-1].mean(0), errors[-1]
        self.optimiser.zero_grad()
        (early @ early.new_tensor(_EARLY_STAGES) + last @ last.new_tensor(_LAST_STAGE)).backward()
        torch.nn.utils.clip_grad_norm_(self.pricer.network.parameters(), 1.0, foreach=True)
        self.optimiser.step()
        return last[1].item()

    def _stacked(self, matrices: list[NDArray]) -> torch.Tensor:
        return torch.from_numpy(np.concatenate(matrices, dtype=np.float32)).to(self.device)

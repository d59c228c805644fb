"""Trains gnn to predict the teacher's prices and loads from the first state of a run."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from suite.instances import Instance
from suite.solvers import Channels, Engine
from suite.solvers.learning import Hindsight, LinkGraph, Matrix, Trainer
from suite.solvers.pricers.gnn.features import Draft, first_features, summed
from suite.solvers.pricers.gnn.network import PASSES, Forecaster
from suite.solvers.pricers.gnn.pricer import Gnn

_LOAD_POWER = 0.25
"""A light load must count nearly as much as a heavy one: missing a link is far worse than a spare one."""
_EARLY_STAGES, _LAST_STAGE = (1.0, 0.5), (1.0, 3.0)
"""The weights in the loss of the errors in price and in use."""
_REMEMBERED_LINKS = 160_000
"""The oldest lessons are dropped when the others have this many links in all."""
_BATCH = 4


@dataclass(frozen=True, eq=False)
class Lesson:
    """The features of the links of `channels.network`, and what should be predicted for them."""

    channels: Channels
    features: Matrix
    answers: Matrix


class GnnTrainer(Trainer):
    """A round has the teacher solve new instances, and then learns from the latest few hundred."""

    solver = Gnn
    rounds = 30
    splits = ("random-medium", "grid-medium", "grid-100", "channels-medium", "sinr-medium")
    validations = 2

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
        chosen = list(islice(instances, self.episodes))
        for instance, matrices in zip(chosen, self.play(_features_and_answers, chosen), strict=True):
            self.lessons.append(Lesson(Channels(instance), *matrices))
        while sum(len(lesson.answers) for lesson in islice(self.lessons, 1, None)) > _REMEMBERED_LINKS:
            self.lessons.popleft()
        self.optimiser.param_groups[0]["lr"] = self.rate * (1 - progress)
        return float(np.mean(list(islice(self._updates(), self.updates))))

    def _updates(self) -> Iterator[float]:
        """Forecasts for batch after batch, with a gradient step after each pass. Gives the errors in use."""
        network = self.pricer.network
        while True:
            batch = [self.lessons[k] for k in self.rng.integers(len(self.lessons), size=_BATCH)]
            drafts = [Draft(lesson.channels, lesson.features) for lesson in batch]
            graph = LinkGraph.of([lesson.channels.network for lesson in batch], self.device)
            answers = torch.from_numpy(np.concatenate([lesson.answers for lesson in batch])).to(self.device)
            for _ in range(PASSES):
                logits = network(drafts, graph, self.rng)
                errors = binary_cross_entropy_with_logits(logits, answers.expand_as(logits), reduction="none")
                early, last = errors[:-1].mean((0, 1)), errors[-1].mean(0)
                self.optimiser.zero_grad()
                (early @ early.new_tensor(_EARLY_STAGES) + last @ last.new_tensor(_LAST_STAGE)).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                self.optimiser.step()
                yield last[1].item()


def _features_and_answers(
    _: Forecaster, instance: Instance, rng: np.random.Generator
) -> tuple[Matrix, Matrix]:
    channels, hindsight = Channels(instance), Hindsight.of(instance, rng)
    prices, loads = summed(channels, hindsight.prices), summed(channels, hindsight.loads)
    answers = np.column_stack([prices / prices.max(), (loads / loads.max()) ** _LOAD_POWER])
    return first_features(channels, Engine(instance).state), answers.astype(np.float32)

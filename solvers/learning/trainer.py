"""What a solver supplies to `suite train`, which does the seeding, resuming, validation and saving."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import partial
from typing import Any, ClassVar

import numpy as np
lazy import torch

from suite.instances.instance import Instance
from suite.solvers.learning.trained import TrainedPricer
from suite.solvers.learning.workers import Workers

TRAINERS = {
    "rl": "suite.solvers.pricers.rl.training:RlTrainer",
    "gnn": "suite.solvers.pricers.gnn.training:GnnTrainer",
    "q-table": "suite.solvers.pricers.q_learning.q_table.training:QTableTrainer",
    "dqn": "suite.solvers.pricers.q_learning.dqn.training:DqnTrainer",
    "graph-q": "suite.solvers.pricers.q_learning.graph_q.training:GraphQTrainer",
}
"""Where each solver's trainer is, as `module:Class`."""


class Trainer(ABC):
    """Changes `self.pricer.network`, a round at a time. It is pickled between rounds, to resume from.

    An annotated class attribute with a default is a setting: `suite train NAME:key=value`.
    """

    solver: ClassVar[type[TrainedPricer]]
    rounds: ClassVar[int] = 20
    """The length of a training, unless another is asked for."""
    splits: ClassVar[tuple[str, ...]] = ("random-medium", "grid-medium")
    """The splits whose `-train` and `-val` streams it learns from, unless others are named."""
    validations: ClassVar[int] = 10
    """How many times in a training the pricer is validated, at evenly spaced rounds."""

    def __init__(self, rng: np.random.Generator, device: torch.device, **settings: object) -> None:
        self.rng, self.device, self.pricer = rng, device, self.solver()
        self.pricer.network = self.pricer.build().to(device)
        self.workers = Workers()
        """`suite train` puts as many here as `--jobs` says."""
        vars(self).update(settings)
        self.setup()

    def setup(self) -> None:  # noqa: B027
        """Override to make optimisers and buffers."""

    def play[Outcome](
        self, episode: Callable[[Any, Instance, np.random.Generator], Outcome], instances: Iterable[Instance]
    ) -> list[Outcome]:
        """`episode(network, instance, rng)` for each instance, on all cores and in order.

        The network is a copy on the CPU, and each episode has random generators of its own. An episode may
        run in another process, so it and its outcome are pickled, and it must change nothing outside itself.
        """
        seeded = [(instance, int(self.rng.integers(2**62))) for instance in instances]
        return self.workers.map(partial(_played, episode, deepcopy(self.pricer.network).cpu()), seeded)

    @abstractmethod
    def learn(self, instances: Iterator[Instance], progress: float) -> float:
        """One round, on as many of the endless instances as it needs. Gives the round's mean loss.

        `progress` is the share of the rounds that are done, from 0 to below 1.
        """


def _played[Outcome](episode: Callable[..., Outcome], network: Any, seeded: tuple[Instance, int]) -> Outcome:
    instance, seed = seeded
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return episode(network, instance, np.random.default_rng(seed))

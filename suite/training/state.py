"""A training in progress, and its checkpoint."""

import copy
import io
import math
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from time import monotonic

import numpy as np
import torch

from suite.instances.errors import InputError
from suite.instances.storage import write_atomically
from suite.solvers.learning.models import Point, Tensors
from suite.solvers.learning.trainer import Trainer
from suite.solvers.learning.validation import Goal, mean_iterations
from suite.solvers.learning.workers import Workers
from suite.training.data import Lessons

_WORK_PER_SAVE = 50
"""After a save, training goes on for this many times as long as the save took before it is saved again."""


@dataclass(eq=False)
class Training:
    """All that the next round depends on."""

    trainer: Trainer
    lessons: Lessons
    validation: list[Goal]
    curve: list[Point] = field(default_factory=list)
    best_weights: Tensors = field(default_factory=dict)
    learning_seconds: float = 0.0
    """The wall time of a round without its validation: a running average, as the pace changes."""
    validating_seconds: float = 0.0
    """The wall time of the latest validation."""

    @classmethod
    def start(
        cls,
        kind: type[Trainer],
        settings: Mapping[str, object],
        lessons: Lessons,
        validation_size: int | None,
        device: torch.device,
        workers: Workers,
    ) -> Training:
        """Before round 0, which only validates the fresh weights."""
        torch.manual_seed(lessons.seed)
        trainer = kind(np.random.default_rng(lessons.seed), device, **settings)
        return cls(trainer, lessons, lessons.validation(validation_size, workers))

    @property
    def best(self) -> Point:
        """The round with the fewest iterations to target; the latest if several tie."""
        validated = [point for point in self.curve if point.iterations is not None]
        return min(reversed(validated), key=lambda point: point.iterations or 0.0)

    def advance(self, rounds: int) -> None:
        """The next round, validated if it is due."""
        number, cpu_seconds = len(self.curve), self.trainer.workers.cpu_seconds
        began = cpu_seconds()
        torch.manual_seed(int(self.trainer.rng.integers(2**62)))
        loss = self._learn((number - 1) / rounds) if number else math.nan
        iterations, weights = self._validate() if self._is_validated(number, rounds) else (None, {})
        seconds = cpu_seconds() - began + (self.curve[-1].cpu_seconds if number else 0.0)
        self.curve.append(Point(number, seconds, loss if math.isfinite(loss) else None, iterations))
        if self.best.round == number:
            self.best_weights = weights

    def summary(self, rounds: int) -> str:
        """A line of progress, with the time left once a round of learning has been timed."""
        line = f"Round {self.curve[-1].round} of {rounds}: best {self.best.iterations:.1f} iterations"
        if not self.learning_seconds:
            return line
        coming = range(len(self.curve), rounds + 1)
        validations = sum(self._is_validated(number, rounds) for number in coming)
        left = len(coming) * self.learning_seconds + validations * self.validating_seconds
        return f"{line}, about {timedelta(seconds=round(left))} left"

    def _is_validated(self, number: int, rounds: int) -> bool:
        # The rounds to validate are counted back from the last, so that it is always among them.
        interval = math.ceil(max(rounds, 1) / self.trainer.validations)
        return number == 0 or (rounds - number) % interval == 0

    def _learn(self, progress: float) -> float:
        began = monotonic()
        loss = float(self.trainer.learn(self.lessons, progress))
        seconds = monotonic() - began
        self.learning_seconds = ((self.learning_seconds or seconds) + seconds) / 2
        return loss

    def _validate(self) -> tuple[float, Tensors]:
        """The score of the present weights, and a copy of them."""
        began, pricer = monotonic(), self.trainer.solver()
        pricer.network = copy.deepcopy(self.trainer.pricer.network).cpu().eval().requires_grad_(False)
        iterations = mean_iterations(self.validation, pricer, self.trainer.workers)
        self.validating_seconds = monotonic() - began
        return iterations, {key: value.numpy() for key, value in pricer.network.state_dict().items()}


@dataclass(eq=False)
class Checkpoint:
    """The command on the first line, then a pickle of the training. It goes when the model is written."""

    path: Path
    command: str
    _next_save: float = 0.0

    def read(self, device: torch.device) -> Training | None:
        """The training so far, if there is one."""
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            if (earlier := file.readline(1000).decode(errors="replace").strip()) != self.command:
                raise InputError(
                    f"{self.path} is from another training, {earlier!r:.200}. "
                    "Choose another --out, or delete it."
                )
            try:
                training = torch.load(io.BytesIO(file.read()), device, weights_only=False)
            except RuntimeError, EOFError, pickle.UnpicklingError, AttributeError, ImportError, ValueError:
                raise InputError(f"{self.path} is damaged or from another version; delete it.") from None
        training.trainer.device = device
        return training

    def write(self, training: Training) -> None:
        """Saves the training, unless that was done so recently that saving would slow it down."""
        if (began := monotonic()) >= self._next_save:
            content = io.BytesIO()
            torch.save(training, content, pickle_protocol=pickle.HIGHEST_PROTOCOL)
            write_atomically(self.path, f"{self.command}\n".encode() + content.getvalue())
            self._next_save = began + _WORK_PER_SAVE * (monotonic() - began)

"""Scores a pricer on instances that it was not trained on."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from suite.instances.generation.manifest import HIGHEST_START
from suite.instances.instance import Instance
from suite.solvers.base import Pricer
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.engine.loop import Engine, iterate
from suite.solvers.learning.workers import Workers

_TARGET, _GAP = 0.9, 0.01
BUDGET = 150


@dataclass(frozen=True)
class Goal:
    """An instance with the objective that a run should reach."""

    instance: Instance
    target: float
    hard: bool
    """Whether it starts far enough below the target to be in a split."""

    @classmethod
    def of(cls, instance: Instance) -> Goal:
        """With the target from a solution within 1% of the optimum."""
        reference = best_solution(instance, _GAP).objective
        hard = Engine(instance).state.objective < HIGHEST_START * reference
        return cls(instance, _TARGET * reference, hard)


def goals(instances: Iterable[Instance]) -> Iterator[Goal]:
    """Each instance's goal, found when it is asked for."""
    return map(Goal.of, instances)


def iterations_to(goal: Goal, pricer: Pricer, seed: int = 0, budget: int = BUDGET, columns: int = 1) -> float:
    """The iterations to the target. A miss counts for more than the budget, by how far it falls short."""
    states = (step.state for step in iterate(pricer, goal.instance, seed, columns))
    last = next(state for state in states if state.objective >= goal.target or state.iteration >= budget)
    shortfall = max(goal.target / last.objective, 1)
    return last.iteration * shortfall**4


def mean_iterations(validation: Sequence[Goal], pricer: Pricer, workers: Workers | None = None) -> float:
    """The shifted geometric mean of the iterations to target, as on the leaderboard."""
    # Each run has a copy, so that the pricer that is sent to a worker holds nothing of an earlier run.
    counts = (workers or Workers()).map(lambda goal: iterations_to(goal, copy(pricer)), validation)
    return float(np.expm1(np.mean([np.log1p(count) for count in counts])))

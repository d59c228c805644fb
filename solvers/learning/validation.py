"""Scores a pricer on instances that it was not trained on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from suite.instances.instance import Instance
from suite.solvers.base import Pricer
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.engine import Engine

_TARGET, _HIGHEST_START = 0.9, 0.85
_GAP = 0.01
BUDGET = 150


@dataclass(frozen=True)
class Goal:
    """An instance with the objective that a run should reach."""

    instance: Instance
    target: float
    hard: bool
    """Whether it starts far enough below the target to be in a split."""


def goals(instances: Iterable[Instance]) -> Iterator[Goal]:
    """Each instance with its target, from a solution within 1% of the optimum."""
    for instance in instances:
        reference = best_solution(instance, _GAP).objective
        hard = Engine(instance).state.objective < _HIGHEST_START * reference
        yield Goal(instance, _TARGET * reference, hard)


def iterations_to(goal: Goal, pricer: Pricer, seed: int = 0, budget: int = BUDGET) -> float:
    """The iterations to the target. A miss counts for more than the budget, by how far it falls short."""
    pricer.start(goal.instance, seed)
    engine = Engine(goal.instance)
    while engine.state.objective < goal.target:
        if engine.state.iteration >= budget:
            return budget * (goal.target / engine.state.objective) ** 4
        engine.step(pricer.propose(engine.state))
    return engine.state.iteration


def mean_iterations(validation: Sequence[Goal], pricer: Pricer) -> float:
    """The shifted geometric mean of the iterations to target, as on the leaderboard."""
    return float(np.expm1(np.mean([np.log1p(iterations_to(goal, pricer)) for goal in validation])))

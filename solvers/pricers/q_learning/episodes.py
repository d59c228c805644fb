"""Training episodes: a run on one network, until it reaches the target."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from suite.instances import Instance, Solution
from suite.solvers import best_solution
from suite.solvers.learning import PricingEnv
from suite.solvers.pricers.q_learning.controller import Controller
from suite.solvers.pricers.q_learning.exploration import epsilon_greedy
from suite.solvers.pricers.q_learning.replay import Transition
from suite.solvers.pricers.q_learning.rules import RULES
from suite.solvers.pricers.q_learning.situation import Situation

_GAP = 0.02
"""The proven gap of the solution that rewards are measured by."""
_TARGET = 0.92
"""An episode ends at this share of that solution's objective."""
_MOST_ITERATIONS = 100


@dataclass(frozen=True, eq=False)
class Task:
    """A network with a nearly optimal solution, which rewards are measured by. No agent sees it."""

    env: PricingEnv
    instance: Instance
    best: Solution

    @classmethod
    def of(cls, instance: Instance) -> Task:
        """Solves the instance."""
        env = PricingEnv([instance], max_iterations=_MOST_ITERATIONS, edges=False)
        return cls(env, instance, best_solution(instance, _GAP))

    def begin(self) -> bool:
        """Starts an episode, and says whether there is anything to do."""
        self.env.reset(seed=0)
        return not self.reached

    def play(self, links: list[int]) -> bool:
        """One iteration; says whether the episode goes on."""
        _, _, stalled, cut_off, _ = self.env.step(links)
        return not (self.reached or stalled or cut_off)

    @property
    def reached(self) -> bool:
        """Whether the episode is at its target."""
        return self.env.state.objective >= _TARGET * self.best.objective


def rule_episode(
    task: Task, controller: Controller, epsilon: float, rng: np.random.Generator
) -> Iterator[Transition]:
    """The controller picks rules. A reward is the gain in `z`, as a percentage of what was missing."""
    env, rules, situation = task.env, list(RULES.values()), Situation()
    going = task.begin()
    after = situation(env.features)
    while going:
        before, objective = after, env.state.objective
        action = epsilon_greedy(controller.values(before), epsilon, rng)
        going = task.play(rules[action].links(task.instance.conflicts, env.features, rng))
        gain = 100 * (env.state.objective - objective) / (task.best.objective - objective)
        after = situation(env.features)
        # No step is final: a rule that reached the target would then seem to forfeit all later rewards.
        yield Transition(before, action, gain, after, final=False)

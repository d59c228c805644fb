"""rl's experience: episodes in the environment, from easy networks to hard ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from suite.instances import ConflictGraph, Floats, Instance, Ints
from suite.solvers import initial_sets, new_set
from suite.solvers.learning import Hindsight, LinkFeatures, Matrix, PricingEnv
from suite.solvers.pricers.rl.features import link_vectors
from suite.solvers.pricers.rl.network import Policy

_DISCOUNT = 0.8
_EXPLORATION = 0.3
"""The standard deviation of the noise on the logarithm of a clue."""
_ITERATIONS = 40
"""An episode ends after this many iterations at the latest."""
_REWARD_SCALE = 10.0


@dataclass(frozen=True, eq=False)
class Moment:
    """A step of an episode: what the policy saw, what it chose, and what the teacher would have advised."""

    conflicts: ConflictGraph
    vectors: Matrix
    sets: tuple[Ints, ...]
    reached: float
    """The objective, as a share of the target."""
    chosen: list[int]
    advice: Floats
    """Scores like those of `guided`, with the maximum 1."""


def curriculum(instances: Iterator[Instance], count: int, progress: float) -> list[Instance]:
    """`count` of twice as many instances: the easier ones early in a training, and the harder ones late.

    A network is taken to be as hard as the number of sets that it takes to cover its shortest paths.
    """
    drawn = sorted(islice(instances, 2 * count), key=lambda instance: len(initial_sets(instance)))
    first = round(progress * count)
    return drawn[first : first + count]


def episode(policy: Policy, instance: Instance, rng: np.random.Generator) -> list[tuple[Moment, float]]:
    """A run with noise on the clues: its moments, each with its discounted return."""
    hindsight, moments, rewards = Hindsight.of(instance, rng), [], []
    environment = PricingEnv([instance], max_iterations=_ITERATIONS)
    environment.reset()
    over = False
    while not over:
        state, vectors = environment.state, link_vectors(environment.features)
        clues = policy.clues(vectors, state.sets) * rng.lognormal(0, _EXPLORATION, len(vectors))
        chosen = new_set(instance.conflicts.greedy, clues, state, rng)
        advice = _advice(hindsight, environment.features)
        reached = state.objective / hindsight.target
        moments.append(Moment(instance.conflicts, vectors, state.sets, reached, chosen, advice))
        _, reward, stalled, truncated, info = environment.step(chosen)
        rewards.append(_REWARD_SCALE * reward / hindsight.target)
        over = stalled or truncated or info["objective"] >= hindsight.target
    for step in reversed(range(len(rewards) - 1)):
        rewards[step] += _DISCOUNT * rewards[step + 1]
    return list(zip(moments, rewards, strict=True))


def _advice(hindsight: Hindsight, features: LinkFeatures) -> Floats:
    scores = (hindsight.loads**0.25 + 0.02) * (features.smoothed**0.7 + 0.03) / np.sqrt(1 + features.uses)
    return scores / scores.max()

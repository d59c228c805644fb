"""rl's experience: episodes in which the master judges several sets from each state."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from suite.instances import Floats, Instance, Ints
from suite.solvers import Engine, improves, initial_sets
from suite.solvers.learning import Hindsight, LinkFeatures, Matrix
from suite.solvers.pricers.rl.features import POSITIONS, link_vectors
from suite.solvers.pricers.rl.network import Policy
from suite.solvers.pricers.rl.pricer import chosen_set

_ITERATIONS = 80
"""An episode ends after this many iterations at the latest."""
_FEW_LINKS, _LEAST_SHARE = 150, 0.05
"""Up to this many links every step is a moment, and on any network at least this share of the steps."""
_LINK_NOISE, _FEATURE_NOISE = 0.15, 0.45
"""Standard deviations of the noise on a clue's logarithm: a link's own, and that of links alike."""


@dataclass(frozen=True, eq=False)
class Moment:
    """A step of an episode: what the policy saw, what the sets gained, and what the teacher advised."""

    vectors: Matrix
    sets: tuple[Ints, ...]
    tried: NDArray[np.bool_]
    """A row per set that was tried, and a column per link. The policy's own set is first, and was played."""
    gains: Floats
    """The paper's reward for each of them: the gain in the objective, as a share of the episode's target."""
    advice: Floats
    """Scores like those of `guided`, with the maximum 1."""


def curriculum(instances: Iterator[Instance], count: int, progress: float) -> list[Instance]:
    """The easiest `count` of twice as many instances at first, and of ever fewer up to half of a training.

    A network is taken to be as hard as the number of sets that it takes to cover its shortest paths.
    """
    drawn = list(islice(instances, count + round(count * max(1 - 2 * progress, 0))))
    return sorted(drawn, key=lambda instance: len(initial_sets(instance)))[:count]


def step_share(links: int) -> float:
    """The share of an episode's steps that become moments. A large network has many, and each costs more."""
    return min(max(_FEW_LINKS / links, _LEAST_SHARE), 1.0)


def episode(policy: Policy, instance: Instance, rng: np.random.Generator, tries: int) -> list[Moment]:
    """A run of the policy. Copies of the master also judge `tries` sets from noisy clues at each moment."""
    hindsight, engine, features = Hindsight.of(instance, rng), Engine(instance), LinkFeatures(instance)
    moments: list[Moment] = []
    while (state := engine.state).objective < hindsight.target and state.iteration < _ITERATIONS:
        vectors = link_vectors(features.update(state))
        clues = policy.clues(vectors, state.sets)
        own = chosen_set(instance.conflicts, clues, state, rng)
        if rng.random() > step_share(len(clues)):
            engine.step(own)
            continue
        noisy = [clues * _noise(vectors, clues, rng) for _ in range(tries)]
        others = [chosen_set(instance.conflicts, each, state, rng) for each in noisy]
        reached = [_objective_with(links, engine) for links in others]
        gains = np.array([engine.step(own).objective, *reached]) - state.objective
        tried = np.array([np.isin(np.arange(len(clues)), links) for links in (own, *others)])
        advice = _advice(hindsight, features)
        moments.append(Moment(vectors, state.sets, tried, gains / hindsight.target, advice))
    return moments


def _objective_with(links: list[int], engine: Engine) -> float:
    return (
        engine.quick_copy().step(links).objective if improves(engine.state, links) else engine.state.objective
    )


def _noise(vectors: Matrix, clues: Floats, rng: np.random.Generator) -> Floats:
    """A factor for each clue. Links with similar features get similar ones, as they would from a policy."""
    logarithms, shares = np.log(vectors[:, POSITIONS:] + 0.05), clues / clues.sum()
    centred = logarithms - shares @ logarithms
    standardised = centred / np.sqrt(shares @ centred**2 + 0.01)
    tilt = rng.normal(0, _FEATURE_NOISE / np.sqrt(centred.shape[1]), centred.shape[1])
    return np.exp(standardised @ tilt + rng.normal(0, _LINK_NOISE, len(clues)))


def _advice(hindsight: Hindsight, features: LinkFeatures) -> Floats:
    scores = (hindsight.loads**0.25 + 0.02) * (features.smoothed**0.7 + 0.03) / np.sqrt(1 + features.uses)
    return scores / scores.max()

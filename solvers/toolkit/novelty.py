"""Keeps a heuristic pricer from repeating itself, or proposing sets that cannot help."""

from collections.abc import Callable, Iterable

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.solution import TOLERANCE
from suite.solvers.base import Links, State

_TRIES = 12


def improves(state: State, links: Links, gain: float = 0.0) -> bool:
    """Whether the set outweighs the objective by more than this share of it.

    A set in the schedule weighs just the objective, and rounding must not pass it off as better.
    """
    return bool(state.weights[links].sum() > state.objective * (1 + max(gain, TOLERANCE)))


def first_improving(
    build: Callable[[Floats], list[int]],
    tries: Iterable[Floats],
    state: State,
    rng: np.random.Generator,
    gain: float = 0.0,
) -> list[int]:
    """`build` of the first scores that give an improving set, or else a new set by the weights."""
    for scores in tries:
        if improves(state, links := build(scores), gain):
            return links
    return new_set(build, state.weights, state, rng)


def new_set(
    build: Callable[[Floats], list[int]], weights: Floats, state: State, rng: np.random.Generator
) -> list[int]:
    """`build(weights)`, or if that set is known, `build` of ever more shaken weights until one is not.

    A set that does not improve the master leaves the state as it was, so a pricer that is a fixed
    function of the state would propose it for ever.
    """
    known = {links.tobytes() for links in state.sets}
    links = build(weights)
    for attempt in range(_TRIES):
        if np.sort(links).astype(np.int32).tobytes() not in known:
            break
        shaken = weights + 1e-9 * weights.max() * rng.random(len(weights))
        links = build(shaken * rng.lognormal(0, 0.3 + 0.1 * attempt, len(weights)))
    return links

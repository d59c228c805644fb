"""Keeps a heuristic pricer from repeating itself."""

from collections.abc import Callable

import numpy as np

from suite.instances.arrays import Floats
from suite.solvers.base import State

_TRIES = 12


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

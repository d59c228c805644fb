"""Fills the room that `--columns` gives a pricer."""

from collections.abc import Callable

import numpy as np

from suite.instances.arrays import Floats
from suite.solvers.base import State

_TRIES_PER_SET = 2


def several_sets(
    first: list[int], build: Callable[[Floats], list[int]], scores: Floats, state: State, decay: float = 0.7
) -> list[list[int]]:
    """`first`, and further sets that are new and differ from each other, up to `state.columns` in all.

    A link's dual tends to fall once the master has a set with that link. To anticipate this, the link's
    score is multiplied by `decay` for each set so far that holds it, and `build` of those gives the next set.
    """
    sets, latest, scores = [first], first, np.array(scores, np.float64)
    seen = {links.tobytes() for links in (*state.sets, _as_known(first))}
    for _ in range(_TRIES_PER_SET * state.columns):
        if len(sets) == state.columns:
            break
        scores[latest] *= decay
        latest = build(scores)
        if (key := _as_known(latest).tobytes()) not in seen:
            seen.add(key)
            sets.append(latest)
    return sets


def _as_known(links: list[int]) -> np.ndarray:
    return np.sort(links).astype(np.int32)

"""When an agent tries something other than the action that it thinks best."""

import numpy as np

from suite.instances import Floats

_LAST_EPSILON, _FALLING_SHARE = 0.3, 0.6


def epsilon_at(progress: float) -> float:
    """Falls from 1 over the first part of a training. It stays high, as the Q-values are close."""
    return float(np.interp(progress, [0, _FALLING_SHARE], [1, _LAST_EPSILON]))


def epsilon_greedy(values: Floats, epsilon: float, rng: np.random.Generator) -> int:
    """A random action with probability `epsilon`, and otherwise the best. Ties are broken at random."""
    actions = np.arange(len(values)) if rng.random() < epsilon else np.flatnonzero(values == values.max())
    return int(actions[rng.integers(len(actions))])

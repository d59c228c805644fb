"""When an agent tries something other than the action that it thinks best."""

import numpy as np

from suite.instances import Floats

_LAST_EPSILON, _FALLING_SHARE = 0.3, 0.6


def epsilon_at(progress: float) -> float:
    """Falls from 1 over the first part of a training. It stays high, as actions differ little in worth."""
    return float(np.interp(progress, [0, _FALLING_SHARE], [1, _LAST_EPSILON]))


def epsilon_greedy(values: Floats, epsilon: float, rng: np.random.Generator) -> int:
    """The best of k actions with probability 1 - epsilon (k - 1) / k, else another. Ties go by lot."""
    actions = np.arange(len(values)) if rng.random() < epsilon else np.flatnonzero(values == values.max())
    return int(actions[rng.integers(len(actions))])

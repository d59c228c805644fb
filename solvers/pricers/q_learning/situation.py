"""How a run is going, in a few numbers that do not depend on the network's size or units."""

import math

import numpy as np

from suite.instances import TOLERANCE, Floats
from suite.solvers.learning import LinkFeatures

SIGNS = ("gain", "spread", "stagnation", "agreement", "youth")
"""The parts of a situation, each between 0 and 1. docs/q-learning.md says what they mean."""

_MEMORY = 0.7
"""The share of the former value in the running average of the gain."""
_USUAL_GAIN = 0.005
"""The relative gain per iteration that is mapped to 0.5."""


class Situation:
    """Follows one run: call it once with the features of every state."""

    def __init__(self) -> None:
        self._objective, self._gain, self._idle = math.nan, _USUAL_GAIN, 0

    def __call__(self, features: LinkFeatures) -> Floats:
        state, smoothed = features.state, features.smoothed
        if state.iteration:
            gain = max(state.objective / self._objective - 1, 0.0)
            self._gain = _MEMORY * self._gain + (1 - _MEMORY) * gain
            self._idle = 0 if gain > TOLERANCE else self._idle + 1
        self._objective = state.objective
        recent_gain = self._gain / (self._gain + _USUAL_GAIN)
        spread = state.objective / (state.objective + state.weights.max())
        stagnation = self._idle / (self._idle + 2)
        agreement = smoothed @ state.weights / (np.linalg.norm(smoothed) * np.linalg.norm(state.weights))
        youth = 10 / (10 + state.iteration)
        return np.array([recent_gain, spread, stagnation, agreement, youth])

"""Observations and actions of one size for all networks, as standard libraries for learning need them."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import ArrayLike

from suite.instances.arrays import Floats
from suite.instances.errors import InputError
from suite.solvers.learning.environment import PricingEnv, ScoreActions
from suite.solvers.learning.features import FEATURES, Matrix

_WEIGHT, _SMOOTHED, _ON_ROUTE = map(FEATURES.index, ("weight", "smoothed", "on_priced_route"))
_ROUTE_BONUS = 0.01
"""Keeps a link in play while its dual is zero, the more so the nearer it is to a cheap path."""
_MOST_FACTOR = 10.0


class Shortlist:
    """The `size` links that matter most in a matrix of features: those of the highest smoothed weight."""

    def __init__(self, features: Matrix, size: int = 64) -> None:
        bonus = _ROUTE_BONUS * features[:, _ON_ROUTE].astype(np.float64)
        self._weights = features[:, _WEIGHT] ** 2 + bonus
        self.links = np.argsort(-(features[:, _SMOOTHED] ** 2 + bonus), kind="stable")[:size]
        self.observation = np.zeros((size, len(FEATURES)), np.float32)
        """Their features, the first link's first. A network with fewer links leaves rows of zeros."""
        self.observation[: len(self.links)] = features[self.links]

    def scores(self, action: ArrayLike) -> Floats:
        """A score for every link: its weight, times 10 to the power of its row's action, from -1 to 1."""
        powers, size = np.asarray(action, np.float64), len(self.observation)
        if powers.shape != (size,) or np.isnan(powers).any():
            raise ValueError(f"An action is one number for each of the {size} rows of the observation.")
        scores = self._weights.copy()
        scores[self.links] *= _MOST_FACTOR ** powers[: len(self.links)].clip(-1, 1)
        return scores


class FixedSize(gymnasium.Wrapper, RecordConstructorArgs):
    """Shows a `Shortlist`, takes a number for each of its rows, and plays a new set by those scores."""

    def __init__(self, env: gymnasium.Env, size: int = 64) -> None:
        if size < 1:
            raise InputError(f"The size of the shortlist must be at least 1, not {size}.")
        RecordConstructorArgs.__init__(self, size=size)
        gymnasium.Wrapper.__init__(self, env)
        assert isinstance(env.unwrapped, PricingEnv)
        self._pricing, self._scored, self._size = env.unwrapped, ScoreActions(env, avoid_known=True), size
        self.observation_space = Box(0, 1, (size, len(FEATURES)), np.float32)
        self.action_space = Box(-1, 1, (size,), np.float32)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        graph, info = self.env.reset(seed=seed, options=options)
        self.shortlist = Shortlist(graph.nodes, self._size)
        return self.shortlist.observation, info

    def step(self, action: Any) -> Any:
        try:
            scores = self.shortlist.scores(action)
        except ValueError as error:
            graph, *outcome = self._pricing.refuse(str(error))
        else:
            graph, *outcome = self._scored.step(scores)
        self.shortlist = Shortlist(np.asarray(graph.nodes), self._size)
        return self.shortlist.observation, *outcome

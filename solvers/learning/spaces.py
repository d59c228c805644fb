"""Action spaces for networks of any size. Their samples suit the network that is being played."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Sequence

from suite.instances.limits import MOST_LINKS
from suite.instances.rules.conflicts import ConflictGraph


class LinkSets(Sequence):
    """Arrays of link indices. A sample is a random maximal set, or empty before the first reset."""

    def __init__(self) -> None:
        super().__init__(Discrete(MOST_LINKS), stack=True)
        self.conflicts = ConflictGraph.from_pairs(0, [])

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        return np.array(self.conflicts.greedy(self.np_random.random(len(self.conflicts))), np.int64)


class LinkScores(Sequence):
    """Arrays with a number per link."""

    def __init__(self, sets: LinkSets) -> None:
        super().__init__(Box(-np.inf, np.inf, (), np.float64), stack=True)
        self._sets = sets

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(mask or (len(self._sets.conflicts), None))

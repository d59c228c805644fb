"""Experience, and the buffer that keeps it."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Transition:
    """One step: what the agent saw, did, got, and saw next."""

    before: Any
    action: Any
    reward: Any
    after: Any
    final: bool
    """Whether nothing can be earned afterwards. A step at which an episode was only cut off is not final."""


class Replay:
    """The latest `capacity` transitions."""

    def __init__(self, capacity: int) -> None:
        self._kept: deque[Transition] = deque(maxlen=capacity)

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, transitions: Iterable[Transition]) -> None:
        """Keeps these, and forgets the oldest if there is no room."""
        self._kept.extend(transitions)

    def sample(self, size: int, rng: np.random.Generator) -> list[Transition]:
        """Drawn uniformly, with replacement."""
        return [self._kept[place] for place in rng.integers(len(self._kept), size=size)]

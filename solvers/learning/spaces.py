"""Spaces for networks of any size. A sampled action suits the network that is being played.

A vector environment has only copies of the spaces, made before the first reset and perhaps in another process
than the networks. It does batch every observation, though, and an observation holds its network's conflicts.
So the observation space keeps the latest batch, and the batched action space samples from that.
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete, Graph, GraphInstance, Sequence, Space, Tuple
from gymnasium.vector.utils import batch_space, concatenate

from suite.instances.errors import InputError
from suite.instances.limits import MOST_LINKS
from suite.instances.rules.budgets import Budgets
from suite.instances.rules.conflicts import ConflictGraph


class BudgetedGraph(GraphInstance):
    """The observation of a network whose sets are also limited by radios or by summed interference."""

    budgets: Budgets


class Networks:
    """What the spaces of one environment know about the networks in play."""

    def __init__(self) -> None:
        self.conflicts = ConflictGraph.from_pairs(0, [])
        self.batch: tuple[GraphInstance, ...] = ()
        """The latest observations of the vector environment that took its spaces from this one."""

    def own(self) -> ConflictGraph:
        """The conflicts in the environment itself."""
        return self.conflicts

    def batched(self, index: int) -> ConflictGraph:
        """The conflicts in one member of the vector environment."""
        if not self.batch:
            raise ResetNeeded(
                "An action is sampled for the network in the latest observation, so reset the vector "
                "environment first. Wrappers that replace the observation space go around the vector "
                "environment, not inside it."
            )
        observation = self.batch[index]
        if observation.edge_links is None:
            raise InputError(
                "A vector environment samples its actions from the edges, so it needs edges=True."
            )
        pairwise = ConflictGraph.from_pairs(len(np.asarray(observation.nodes)), observation.edge_links)
        budgets = observation.budgets if isinstance(observation, BudgetedGraph) else None
        return ConflictGraph(pairwise.indptr, pairwise.indices, budgets)


class LinkGraphs(Graph):
    """Graphs whose nodes are the links with their features, and whose edges are the conflicts."""

    def __init__(self, features: int, networks: Networks, edges: bool = True) -> None:
        super().__init__(Box(0, 1, (features,), np.float32), Discrete(2) if edges else None)
        self.networks = networks


class _Actions(Sequence):
    def __init__(self, entry: Space, networks: Networks, stack: bool = True) -> None:
        super().__init__(entry, stack=stack)
        self.networks = networks
        self.current_conflicts: Callable[[], ConflictGraph] = networks.own

    def _random_set(self) -> np.ndarray:
        conflicts = self.current_conflicts()
        return np.array(conflicts.greedy(self.np_random.random(len(conflicts))), np.int64)


class LinkSets(_Actions):
    """Arrays of link indices. A sample is a random maximal set, or empty before the first reset."""

    def __init__(self, networks: Networks) -> None:
        super().__init__(Discrete(MOST_LINKS), networks)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        return self._random_set()


class SeveralLinkSets(_Actions):
    """Tuples of arrays of link indices. A sample has `columns` random maximal sets."""

    def __init__(self, networks: Networks, columns: int) -> None:
        super().__init__(Sequence(Discrete(MOST_LINKS), stack=True), networks, stack=False)
        self.columns = columns

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        return tuple(self._random_set() for _ in range(self.columns))


class LinkScores(_Actions):
    """Arrays with a number per link. A sample has standard normal ones."""

    def __init__(self, networks: Networks) -> None:
        super().__init__(Box(-np.inf, np.inf, (), np.float64), networks)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        return self.np_random.normal(size=len(self.current_conflicts()))


@concatenate.register(LinkGraphs)
def _batch_observations(space: LinkGraphs, items: Iterable[GraphInstance], out: Any) -> tuple:
    space.networks.batch = tuple(items)
    return space.networks.batch


@batch_space.register(_Actions)
def _batch_actions(space: _Actions, n: int = 1) -> Tuple:
    # The copies have generators of their own, but share `networks` with the original.
    members = [deepcopy(space, {id(space.networks): space.networks}) for _ in range(n)]
    for index, member in enumerate(members):
        member.current_conflicts = partial(space.networks.batched, index)
    batched = Tuple(members)
    batched.seed(deepcopy(space.np_random).integers(2**31, size=n).tolist())
    return batched

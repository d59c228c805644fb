"""Pricing as a Gymnasium environment. Importing this module registers it."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import GraphInstance
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import ArrayLike, NDArray

from suite.instances.arrays import Floats, Ints
from suite.instances.errors import InputError, InvalidSolution
from suite.instances.generation.splits import stream
from suite.instances.instance import Instance
from suite.solvers.base import MOST_REPEATS, State
from suite.solvers.columns import checked_columns
from suite.solvers.engine.loop import Engine
from suite.solvers.learning.features import FEATURES, LinkFeatures
from suite.solvers.learning.spaces import (
    BudgetedGraph,
    LinkGraphs,
    LinkScores,
    LinkSets,
    Networks,
    SeveralLinkSets,
)
from suite.solvers.toolkit.novelty import new_set
from suite.solvers.toolkit.several import several_sets

ENVIRONMENT_ID = "linksched/Pricing-v0"

Transition = tuple[GraphInstance, float, bool, bool, dict[str, Any]]


_MOST_LINKS_KEPT = 5_000
"""The conflict graphs of a pool of larger networks would take gigabytes."""


class PricingEnv(gymnasium.Env):
    """An episode is a run on one network: an action is a set of links, and its reward the gain in `z`.

    Each reset draws one of the first `limit` of `instances`, which may be the name of a stream.
    `reset(options={"instance": ...})` plays a given one. With several `columns`, an action is up to that
    many sets. Without `edges`, an observation has only the links' features, which saves time.
    """

    action_space: LinkSets | SeveralLinkSets
    instance: Instance
    features: LinkFeatures

    def __init__(
        self,
        instances: str | Instance | Iterable[Instance] = "random-medium-train",
        limit: int = 200,
        max_iterations: int = 60,
        columns: int = 1,
        edges: bool = True,
        render_mode: str | None = None,  # Libraries pass this to every environment. We draw nothing.
    ) -> None:
        for name, count in (("limit", limit), ("max_iterations", max_iterations)):
            if count is not None and count < 1:
                raise InputError(f"The environment's {name} must be at least 1, not {count}.")
        self._pool = _pool(instances, limit)
        self.max_iterations, self.columns, self.edges = max_iterations, checked_columns(columns), edges
        self.action_space = LinkSets(Networks()) if columns == 1 else SeveralLinkSets(Networks(), columns)
        self.observation_space = LinkGraphs(len(FEATURES), self.action_space.networks, edges)

    @property
    def state(self) -> State:
        """What a pricer would be given now."""
        return self._engine.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[GraphInstance, dict[str, Any]]:
        super().reset(seed=seed)
        drawn = self._pool[self.np_random.integers(len(self._pool))]
        if len(drawn.links) > _MOST_LINKS_KEPT:
            drawn = replace(drawn)  # The copy takes its conflict graph with it when the episode ends.
        self.instance = instance = (options or {}).get("instance", drawn)
        self._engine, self.features = Engine(instance, self.columns), LinkFeatures(instance)
        self.action_space.networks.conflicts = instance.conflicts
        self._edges = _edges(instance) if self.edges else None
        self.features.update(self.state)
        return self._observation(), self._info()

    def step(self, action: Any) -> Transition:
        before = self.state.objective
        try:
            state = self._engine.step(action)
        except InvalidSolution as error:
            return self.refuse(str(error))
        self.features.update(state)
        terminated = state.repeats >= MOST_REPEATS
        truncated = state.iteration >= self.max_iterations
        return self._observation(), state.objective - before, terminated, truncated, self._info()

    def refuse(self, reason: str) -> Transition:
        """Ends the episode on an invalid action. As in a benchmark run, nothing is repaired."""
        return self._observation(), 0.0, True, False, self._info() | {"invalid": reason}

    def __deepcopy__(self, memo: dict[int, Any]) -> PricingEnv:
        """A copy that goes on as this one would. It shares what is large and never changes."""
        shared: list[object] = [*self._pool, self.action_space.networks.conflicts]
        if hasattr(self, "instance"):
            shared += [self.instance, self.state, self.features.detours, self._edges]
        memo.update({id(part): part for part in shared})
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def _observation(self) -> GraphInstance:
        if self._edges is None:
            return GraphInstance(self.features.matrix(), None, None)
        # Gymnasium's checker demands that no two observations share an array.
        arrays = self.features.matrix(), *(array.copy() for array in self._edges)
        if not self.instance.conflicts.budgets.bind:
            return GraphInstance(*arrays)
        graph = BudgetedGraph(*arrays)
        graph.budgets = self.instance.conflicts.budgets
        return graph

    def _info(self) -> dict[str, Any]:
        return {"objective": self.state.objective, "iteration": self.state.iteration}


def _pool(instances: str | Instance | Iterable[Instance], limit: int) -> list[Instance]:
    if isinstance(instances, str):
        instances = stream(instances)
    pool = list(islice(instances, limit)) if isinstance(instances, Iterable) else [instances]
    if not pool:
        raise InputError("The environment needs at least one instance.")
    for each in pool:
        if not isinstance(each, Instance):
            raise InputError(
                f"The environment takes a stream's name or Instance objects, not {each!r:.80}. "
                "`suite.instances.read_instance` reads a file."
            )
    return pool


def _edges(instance: Instance) -> tuple[NDArray[np.int8], Ints]:
    """For each conflict, 1 if its first link ends at the transmitter of its second; and the two links."""
    second, degrees = instance.conflicts.indices, instance.conflicts.degrees()
    first = np.repeat(np.arange(len(degrees), dtype=np.int32), degrees)
    transmitters, receivers = instance.links.T
    feeds = np.repeat(receivers, degrees) == transmitters.take(second)
    return feeds.view(np.int8), np.column_stack([first, second])


def quick_copy[Env: gymnasium.Env](env: Env) -> Env:
    """As `deepcopy` of an environment, wrappers and all, but with `Engine.quick_copy`."""
    assert isinstance(env.unwrapped, PricingEnv)
    if not hasattr(env.unwrapped, "instance"):
        return deepcopy(env)  # It has no engine before its first reset.
    engine = env.unwrapped._engine
    return deepcopy(env, {id(engine): engine.quick_copy()})


class ScoreActions(gymnasium.Wrapper, RecordConstructorArgs):
    """Takes a score per link, and plays the set that `conflicts.greedy(scores)` gives.

    With `avoid_known`, a known set gives way to a new one, as in `new_set`. With several columns,
    `several_sets` fills the room.
    """

    def __init__(self, env: gymnasium.Env, avoid_known: bool = False) -> None:
        RecordConstructorArgs.__init__(self, avoid_known=avoid_known)
        gymnasium.Wrapper.__init__(self, env)
        assert isinstance(env.unwrapped, PricingEnv)
        self._pricing, self._avoid_known = env.unwrapped, avoid_known
        self.action_space = LinkScores(self._pricing.action_space.networks)

    def step(self, action: Any) -> Any:
        greedy, state = self._pricing.instance.conflicts.greedy, self._pricing.state
        try:
            links = greedy(action)
        except ValueError as error:
            return self._pricing.refuse(str(error))
        if np.isnan(np.asarray(action, np.float64)).any():
            return self._pricing.refuse("A link's score is NaN.")
        if self._avoid_known:
            links = new_set(greedy, _not_negative(action), state, self.np_random)
        if state.columns == 1:
            return self.env.step(links)
        return self.env.step(several_sets(links, greedy, _not_negative(action), state))


def _not_negative(action: ArrayLike) -> Floats:
    """Scores in the same order that the toolkit can scale: their softplus, if any is negative."""
    scores = np.asarray(action, np.float64)
    return np.logaddexp(0, scores) if scores.min() < 0 else scores


# Gymnasium's passive checker would visit every conflict in Python.
gymnasium.register(ENVIRONMENT_ID, f"{__name__}:PricingEnv", disable_env_checker=True)

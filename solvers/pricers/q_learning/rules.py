"""The cheap pricing rules, which are the actions of q-table and dqn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from suite.instances import ConflictGraph, Floats, Ints
from suite.solvers import State, first_improving, heavy_maximal_set, new_set
from suite.solvers.learning import LinkFeatures

_KICKS = 50


@dataclass(frozen=True)
class Rule:
    """A way to score links. The set is a heavy one under the scores."""

    scores: Callable[[LinkFeatures], Floats] | None
    """None for the greedy set under the weights, which needs no search."""
    cost: float
    """The cost of an iteration, in master solves. It is fixed, so that a seed repeats a training."""

    def links(self, conflicts: ConflictGraph, features: LinkFeatures, rng: np.random.Generator) -> list[int]:
        """The set that the rule proposes now."""
        if self.scores is None:
            return new_set(conflicts.greedy, features.state.weights, features.state, rng)
        return improving_set(conflicts, self.scores(features), features.state, rng)


def improving_set(
    conflicts: ConflictGraph,
    scores: Floats,
    state: State,
    rng: np.random.Generator,
    search: Callable[[Floats], Ints] | None = None,
) -> list[int]:
    """A heavy set under the scores, or under the weights if that one could not improve the master.

    Unless another `search` is given, it is the local search.
    """

    def filled(values: Floats) -> list[int]:
        if search:
            return conflicts.fill(search(values), state.weights)
        return heavy_maximal_set(conflicts, values, state.weights, rng, _KICKS)

    return first_improving(filled, [scores], state, rng)


def _flattened(features: LinkFeatures) -> Floats:
    """The smoothed weights, drawn closer together and kept above zero."""
    return (features.smoothed / features.smoothed.max()) ** 0.7 + 0.03


RULES = {
    "greedy": Rule(None, 1.0),
    "search": Rule(lambda features: features.state.weights, 1.1),
    "smoothed": Rule(lambda features: features.smoothed, 1.1),
    "unworn": Rule(lambda features: _flattened(features) / (1 + features.uses) ** 0.2, 1.1),
    "loaded": Rule(lambda features: features.smoothed * (0.5 + features.load()), 1.2),
    "routed": Rule(lambda features: _flattened(features) * (0.1 + features.on_priced_route()), 1.2),
}

"""What a solver is: the interfaces that plugins and built-in solvers share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.flows import Flows
from suite.instances.instance import Instance
from suite.instances.solution import Solution

Links = Sequence[int] | Ints
Sets = Sequence[Links]
Report = Callable[[Solution], None]

TRAINING_SEED = "training_seed"
"""Settings of a solver that differ only in the parameter of this name share a row of the leaderboard."""

MOST_REPEATS = 10
"""A pricing run has stalled after this many iterations in a row that added no set."""


@dataclass(frozen=True, eq=False)
class State:
    """The master's optimum after `iteration` proposals. The arrays are read-only."""

    iteration: int
    objective: float
    duals: Floats
    """The price of a Mbit/s on each link; the demands' distances, times their weights, add up to 1."""
    weights: Floats
    """Dual times capacity. A set can improve the master only if it weighs more than the objective."""
    flows: Flows
    """Mbit/s, with a row per demand and a column per link."""
    sets: tuple[Ints, ...]
    """The known sets, each sorted, oldest first."""
    shares: Floats
    """The share of time of each known set."""
    repeats: int
    """How many of the latest proposals in a row held only known sets."""
    columns: int = 1
    """How many sets a proposal may hold."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """A set or several, with a proof of how heavy any set can be. From it the engine bounds the optimum."""

    links: Links | Sets
    weight_bound: float
    """No set weighs more than this under `duals` times capacity."""
    duals: Floats | None = None
    """The link prices that the bound is for, if not the state's own."""


class Method(ABC):
    """What pricers and open-track solvers have in common.

    An annotated class attribute with a default, such as `kicks: int = 50`, is a parameter.
    """

    name: ClassVar[str]
    learned: ClassVar[bool] = False
    """Whether it was trained, or learns during the run."""
    solves_lp: ClassVar[bool] = False
    """Whether it solves a linear or integer program of its own."""

    instance: Instance
    rng: np.random.Generator
    run_seed: int
    """The seed of `rng`, for libraries that have generators of their own."""

    def __init__(self, **parameters: object) -> None:
        for key, value in parameters.items():
            if not hasattr(type(self), key):
                raise TypeError(f"{type(self).__name__} has no parameter {key!r}.")
            setattr(self, key, value)

    def load(self) -> None:  # noqa: B027
        """Override to load weights and the like. It runs off the clock, and sees no instance."""

    def weight_files(self) -> Iterable[str | Path]:
        """Override to name the files that `load` reads, so that stored runs expire when one changes."""
        return ()

    def trained_on(self) -> Iterable[str]:
        """Override to give the content hashes of its training instances; a run on one is flagged."""
        return ()

    def setup(self) -> None:  # noqa: B027
        """Override to prepare for `self.instance`. It runs on the clock."""

    def start(self, instance: Instance, seed: int = 0) -> None:
        """Hands over the instance and a seeded generator, and calls `setup`."""
        self.instance = instance
        self.rng, self.run_seed = np.random.default_rng(seed), seed
        self.setup()


class Pricer(Method):
    """A pricing-track solver: it proposes sets to the shared engine."""

    @abstractmethod
    def propose(self, state: State) -> Links | Sets | Proposal:
        """The indices of links that can transmit together, or a list of up to `state.columns` such sets."""


class Solver(Method):
    """An open-track solver: any method that reports solutions as it finds them."""

    @abstractmethod
    def solve(self, report: Report) -> None:
        """Calls `report(solution)` at each improvement. `report` raises when it is time to stop."""

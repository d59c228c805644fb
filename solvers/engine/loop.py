"""Delayed column generation. The harness, the environment and training all step this one engine."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from suite.instances.arrays import Floats, Ints, frozen
from suite.instances.errors import InvalidSolution
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.base import Links, Pricer, Proposal, Sets, State
from suite.solvers.columns import checked_columns
from suite.solvers.engine.master import Master, scheduled
from suite.solvers.proposals import proposed_sets
from suite.solvers.routes import Routes


class Engine:
    """The master over the known sets. `state` is its optimum; `step` adds sets and solves again."""

    def __init__(self, instance: Instance, columns: int = 1) -> None:
        """A step may add up to `columns` sets."""
        self.instance, self.columns = instance, checked_columns(columns)
        self.upper_bound: float | None = None
        self._duals_of_bound: Floats | None = None
        self._master = Master(instance)
        self._history: list[int | None] = []
        """How many sets the master had at each solve, and None where it was copied."""
        for links in initial_sets(instance):
            self._master.add(links)
        self.state = self._solved(iteration=0)

    def step(self, proposal: Links | Sets | Proposal) -> State:
        """One iteration. The sets are taken as they are, or all refused with InvalidSolution."""
        proposed = proposed_sets(self.instance, proposal, self.columns)
        if isinstance(proposal, Proposal):
            self._tighten(proposal)
        state = self.state
        added = [links for links in map(self._master.add, proposed) if links is not None]
        if not added:
            self.state = replace(state, iteration=state.iteration + 1, repeats=state.repeats + 1)
        elif any(state.weights[links].sum() > state.objective for links in added):
            self.state = self._solved(state.iteration + 1)
        else:  # the duals prove that the optimum stands
            sets, shares = (*state.sets, *added), frozen(np.append(state.shares, np.zeros(len(added))))
            self.state = replace(state, iteration=state.iteration + 1, repeats=0, sets=sets, shares=shares)
        return self.state

    def solution(self) -> Solution:
        """The present schedule and flows, with the best bound that proposals have given and its prices."""
        state = self.state
        return Solution(
            state.objective,
            *scheduled(self.instance, state.sets, state.shares),
            state.flows,
            self.upper_bound,
            duals=self._duals_of_bound,
        )

    def quick_copy(self) -> Engine:
        """A copy that starts from this one's basis, which costs less than an iteration.

        The same sets give it the same objectives, but where several duals are optimal it may pick others.
        """
        twin = copy(self)
        twin._master, twin._history = self._master.copy(), [*self._history, None]
        return twin

    def __deepcopy__(self, memo: dict[int, object]) -> Engine:
        """A copy that goes on bit for bit as this one would. It shares the read-only instance and state.

        HiGHS cannot copy all that decides its next pivots, so the copy repeats every solve so far.
        """
        master, sets, added = Master(self.instance), self.state.sets, 0
        for known in self._history:
            if known is None:
                master = master.copy()
                continue
            for links in sets[added:known]:
                master.add(links)
            master.solve()
            added = known
        for links in sets[added:]:
            master.add(links)
        twin = copy(self)
        twin._master, twin._history = master, list(self._history)
        return twin

    def _solved(self, iteration: int) -> State:
        optimum = self._master.solve()
        self._history.append(len(optimum.shares))
        return State(
            iteration=iteration,
            objective=optimum.objective,
            duals=frozen(optimum.duals),
            weights=frozen(optimum.duals * self.instance.capacities),
            flows=frozen(optimum.flows) if isinstance(optimum.flows, np.ndarray) else optimum.flows,
            sets=self._master.sets,
            shares=frozen(optimum.shares),
            repeats=0,
            columns=self.columns,
        )

    def _tighten(self, proposal: Proposal) -> None:
        duals = self.state.duals if proposal.duals is None else np.asarray(proposal.duals, np.float64)
        if duals.shape != self.state.duals.shape or not (duals >= 0).all():
            raise InvalidSolution("A proposal's duals must be one number for each link, none negative.")
        bound = self._master.routes.bound(duals, float(proposal.weight_bound))
        if bound < (math.inf if self.upper_bound is None else self.upper_bound):
            self.upper_bound = bound
            self._duals_of_bound = duals.copy() if np.isfinite(duals).all() else None


def initial_sets(instance: Instance) -> list[Ints]:
    """First-fit sets that cover each demand's path of least airtime, each filled up by link index."""
    waiting = np.zeros(len(instance.links))
    waiting[Routes(instance).packed_shortest(1 / instance.capacities)[2]] = 1
    sets = []
    while waiting.any():
        sets.append(np.array(instance.conflicts.greedy(waiting), np.int32))
        waiting[sets[-1]] = 0
    return sets


@dataclass(frozen=True, eq=False)
class Step:
    """One point of a run's trace."""

    state: State
    solution: Solution
    """Its `upper_bound` is the best one known so far, if any."""
    master_seconds: float
    pricing_seconds: float


def iterate(pricer: Pricer, instance: Instance, seed: int = 0, columns: int = 1) -> Iterator[Step]:
    """Runs a pricer, from iteration 0 for as long as the caller asks. `setup` counts as pricing."""
    began = perf_counter()
    pricer.start(instance, seed)
    priced = perf_counter()
    engine = Engine(instance, columns)
    while True:
        yield Step(engine.state, engine.solution(), perf_counter() - priced, priced - began)
        began = perf_counter()
        proposal = pricer.propose(engine.state)
        priced = perf_counter()
        engine.step(proposal)

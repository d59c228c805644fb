"""The order in which a frame of one length is looked for. Only a deadline makes it depend on the clock."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np

from suite.instances.arrays import Ints
from suite.instances.solution import TOLERANCE, Solution
from suite.solvers.frames.annealing import Annealing
from suite.solvers.frames.exact import ExactSearch
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan, better
from suite.solvers.frames.rerouting import rerouted

_ROUNDS = (60, 200, 600, 1800)
"""The lengths of the annealings, in turn."""
_ANNEALING_SHARE = 0.6
"""An annealing cools faster if it would take more than this share of the time that is left."""
_SURELY_EXACT_NODES, _SURELY_EXACT_SLOTS = 15, 16
_MOST_EXACT_FLOWS = 1500
_BRANCHES, _ANY_BRANCHES = 200, 2**31 - 1
_ANY_THROUGHPUT = 1e-4


class Search:
    """Holds the best frame so far. Its methods raise TimeoutError at the deadline."""

    def __init__(self, pairs: Pairs, solution: Solution, plainest: Plan, size: int) -> None:
        self._pairs, self._solution, self._size = pairs, solution, size
        self._rng = np.random.default_rng(0)
        self.best = Plan.of(pairs, _repeated(plainest, size), plainest.flows)
        self.bound = np.inf if solution.upper_bound is None else solution.upper_bound
        """No frame of this length gives more."""

    @property
    def is_small(self) -> bool:
        """Whether the exact search is given all the time that it needs."""
        return len(self._pairs.network.nodes) <= _SURELY_EXACT_NODES and self._size <= _SURELY_EXACT_SLOTS

    def anneal(self, enough: float, deadline: float, efforts: slice = slice(None)) -> None:
        """Anneals for ever longer, until the throughput is `enough`."""
        for rounds in _ROUNDS[efforts]:
            if self.best.throughput < enough and not self._pairs.single_path:
                self._anneal_split(rounds, deadline)
            if self.best.throughput < enough:
                self._anneal_trees(rounds, deadline)

    def finish_exactly(self, least: float, deadline: float) -> None:
        """Looks for the best frame, if one gives at least `least`. A large network is left alone."""
        pairs = self._pairs
        flows = len(pairs.network.commodities.roots) * len(pairs.instance.links)
        least = max(least, self.best.throughput * (1 + TOLERANCE), _ANY_THROUGHPUT * self._solution.objective)
        if least > self.bound or not (self.is_small or flows <= _MOST_EXACT_FLOWS):
            return
        exact = ExactSearch(pairs, self._size, min(self.bound, _loose_bound(pairs)))
        for plan in exact.plans(least, deadline, _ANY_BRANCHES if self.is_small else _BRANCHES):
            self.best = better(self.best, plan)
        self.bound = exact.bound

    def _anneal_split(self, rounds: int, deadline: float) -> None:
        annealing = Annealing(self._pairs, self._solution, self._size, self._rng)
        for progress in _progress(rounds, deadline):
            annealing.split_round(progress)
        self._reroute(annealing.plan(), deadline)

    def _anneal_trees(self, rounds: int, deadline: float) -> None:
        annealing = Annealing(self._pairs, self._solution, self._size, self._rng)
        for progress in _progress(rounds // 4, (3 * perf_counter() + deadline) / 4):
            annealing.split_round(progress / 2)
        annealing.keep_to_trees()
        best = annealing.plan()
        for progress in _progress(rounds, deadline):
            annealing.tree_round(progress)
            if annealing.throughput() > best.throughput:
                best = annealing.plan()
                self.best = better(self.best, best)
        self._reroute(best, deadline)

    def _reroute(self, plan: Plan, deadline: float) -> None:
        self.best = better(self.best, plan)
        if not self._pairs.single_path:
            self.best = better(self.best, rerouted(self._pairs, plan.slots, plan.flows, deadline))


def _progress(rounds: int, deadline: float) -> Iterator[float]:
    """Numbers from 0 to 1, one for each round, or fewer if the time is short."""
    start = perf_counter()
    if start >= deadline:
        raise TimeoutError
    for done in range(rounds + 1):
        progress = max(done / rounds, (perf_counter() - start) / (_ANNEALING_SHARE * (deadline - start)))
        yield min(progress, 1.0)
        if progress >= 1:
            return


def _repeated(plan: Plan, size: int) -> list[Ints]:
    return [plan.slots[slot % len(plan.slots)] for slot in range(size)]


def _loose_bound(pairs: Pairs) -> float:
    """No demand gets more than all links together carry."""
    return float(pairs.instance.capacities.sum() / pairs.instance.demand_weights.max())

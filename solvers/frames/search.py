"""The order in which a frame of one length is looked for. Only a deadline makes it depend on the clock."""

from collections.abc import Iterator

import numpy as np

from suite.instances.solution import TOLERANCE, Solution
from suite.solvers.clock import perf_counter
from suite.solvers.frames.annealing import Annealing
from suite.solvers.frames.exact import ExactSearch, Span
from suite.solvers.frames.one_commodity import has_equal_demands_on_air
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan, better
from suite.solvers.frames.rerouting import rerouted

_ROUNDS = (60, 200, 300, 300, 300, 300, 300, 300, 1000)
"""The lengths of the annealings, in turn."""
_QUICK = 2
"""How many of them a quick search takes."""
_ANNEALING_SHARE = 0.6
"""An annealing cools faster if it would take more than this share of the time that is left."""
_SETTLED, _ROUNDS_PER_NOTE = 0.4, 20
_SMALL_NODES, _SMALL_SLOTS, _TINY_FLOWS = 15, 16, 40
_MOST_LINKS_TO_RECOMBINE, _MOST_FLOWS_TO_RECOMBINE = 320, 1000
_FIRST_BRANCHES, _BRANCHES, _ANY_BRANCHES = 200, 1500, 2**31 - 1
_LEAST_SHARE = 1e-4
"""The integer program looks for no frame that delivers less than this share of the solution's throughput."""


class Search:
    """Holds the best frame so far. Its methods raise TimeoutError at the deadline."""

    def __init__(self, pairs: Pairs, solution: Solution, plainest: Plan, size: int) -> None:
        self._pairs, self._solution, self._size = pairs, solution, size
        self._has_whole_loads = has_equal_demands_on_air(pairs)
        self._rng, self._span = np.random.default_rng(0), Span.empty(len(pairs))
        slots = [plainest.slots[slot % len(plainest.slots)] for slot in range(size)]
        self.best = Plan.of(pairs, slots, plainest.flows)
        self.bound = float(pairs.instance.capacities.sum() / pairs.instance.demand_weights.max())
        """No frame of this length gives more."""
        if solution.upper_bound is not None:
            self.bound = min(self.bound, solution.upper_bound)

    @property
    def is_small(self) -> bool:
        """Whether the integer program is given all the time that it needs."""
        return len(self._pairs.network.nodes) <= _SMALL_NODES and self._size <= _SMALL_SLOTS

    @property
    def is_optimal(self) -> bool:
        """Whether the bound proves that no frame of this length is better than the best so far."""
        return bool(self.bound <= self.best.throughput * (1 + 10 * TOLERANCE))

    def maximise(self, enough: float, deadline: float) -> None:
        """Looks for the best frame. Unless it is small, a throughput of `enough` ends the search."""
        flows = len(self._pairs.network.commodities.roots) * len(self._pairs.instance.links)
        if flows <= _TINY_FLOWS:
            self._solve_exactly(0.0, deadline, _FIRST_BRANCHES)
        elif self.is_small and not self._has_whole_loads:
            self._anneal(_ROUNDS[:_QUICK], enough, deadline)
            self._solve_exactly(0.0, deadline, _FIRST_BRANCHES)
        if not self.is_optimal:
            self._anneal(_ROUNDS, enough, deadline)
        if not self.is_optimal and self.best.throughput < enough:
            self._recombine(0.0, deadline, [self._span, self._span.widened()])
            if self.best.throughput < enough and not (self.is_small or self._pairs.single_path):
                self._recombine(0.0, deadline, [self._span.opened()])
        if self.is_small and not self.is_optimal:
            self._prove(deadline)

    def reach(self, goal: float, deadline: float, thoroughly: bool) -> None:
        """Looks for a frame of this throughput, and for none better."""
        self._anneal(_ROUNDS if thoroughly and not self.is_small else _ROUNDS[:_QUICK], goal, deadline)
        if self.best.throughput >= goal:
            return
        if self.is_small:
            self._solve_exactly(goal, deadline, _ANY_BRANCHES, self._has_whole_loads)
        elif thoroughly:
            self._recombine(goal, deadline, [self._span])

    def _anneal(self, lengths: tuple[int, ...], enough: float, deadline: float) -> None:
        """Where flows may split, trees are tried only while they keep up: when slots are scarce."""
        by_trees = np.inf
        for place, rounds in enumerate(lengths):
            if self.best.throughput < enough and not self._pairs.single_path:
                self._anneal_split(rounds, deadline)
            if self.best.throughput < enough and (
                self._pairs.single_path or place < _QUICK or by_trees >= 0.98 * self.best.throughput
            ):
                by_trees = self._anneal_trees(rounds, deadline)

    def _anneal_split(self, rounds: int, deadline: float) -> None:
        annealing = Annealing(self._pairs, self._solution, self._size, self._rng)
        for done, progress in enumerate(_progress(rounds, deadline)):
            annealing.split_round(progress)
            if progress > _SETTLED and done % _ROUNDS_PER_NOTE == 0:
                self._span = self._span.including(annealing.slots_in_use())
        self._keep(annealing.plan(), deadline)

    def _anneal_trees(self, rounds: int, deadline: float) -> float:
        annealing = Annealing(self._pairs, self._solution, self._size, self._rng)
        for progress in _progress(rounds // 4, (3 * perf_counter() + deadline) / 4):
            annealing.split_round(progress / 2)
        annealing.keep_to_trees()
        best = annealing.plan()
        for done, progress in enumerate(_progress(rounds, deadline)):
            annealing.tree_round(progress)
            if annealing.throughput() > best.throughput:
                best = annealing.plan()
                self.best = better(self.best, best)
            if progress > _SETTLED and done % _ROUNDS_PER_NOTE == 0 and self._pairs.single_path:
                self._span = self._span.including(annealing.slots_in_use())
        return self._keep(best, deadline)

    def _keep(self, plan: Plan, deadline: float) -> float:
        """Gives the slots their best routes, keeps them if they are the best, and gives their throughput."""
        self.best = better(self.best, plan)
        if not self._pairs.single_path:
            plan = better(plan, rerouted(self._pairs, plan.slots, plan.flows, deadline))
        self.best = better(self.best, plan)
        return plan.throughput

    def _recombine(self, least: float, deadline: float, spans: list[Span]) -> None:
        """The integer program in each span until it finds a frame, unless they have too many pairs."""
        pairs, used = self._pairs, spans[0].most > 0
        links, flows = used[pairs.instance.pairs].sum(), used.sum() * len(pairs.network.commodities.roots)
        if links > _MOST_LINKS_TO_RECOMBINE or flows > _MOST_FLOWS_TO_RECOMBINE:
            return
        # Next hops make the program far slower, so it gets less effort then.
        spans, branches = (spans[:1], _FIRST_BRANCHES) if pairs.single_path else (spans, _BRANCHES)
        for span in spans:
            exact = ExactSearch(pairs, self._size, self.bound, span)
            if found := exact.best(max(least, self._worth_finding()), deadline, branches):
                self.best = better(self.best, found)
                return

    def _prove(self, deadline: float) -> None:
        """The integer program on all pairs, again and again if it stops at the first frame that is better."""
        former = -1.0
        while not self.is_optimal and self.best.throughput > former:
            former = self.best.throughput
            self._solve_exactly(0.0, deadline, _ANY_BRANCHES, self._has_whole_loads)

    def _solve_exactly(self, least: float, deadline: float, branches: int, at_least: bool = False) -> None:
        least = max(least, self._worth_finding())
        if least <= self.bound:
            exact = ExactSearch(self._pairs, self._size, self.bound, at_least=at_least)
            found = exact.best(least, deadline, branches)
            self.best, self.bound = better(self.best, found), exact.bound

    def _worth_finding(self) -> float:
        return max(self.best.throughput * (1 + 5 * TOLERANCE), _LEAST_SHARE * self._solution.objective)


def _progress(rounds: int, deadline: float) -> Iterator[float]:
    """Numbers from 0 to 1, one for each round, or fewer if the time is short."""
    start = perf_counter()
    if start >= deadline:
        raise TimeoutError
    for done in range(rounds + 1):
        # The clock lags at first, so that it has no say while there is time enough.
        spent = (perf_counter() - start) / (_ANNEALING_SHARE * (deadline - start))
        progress = max(done / rounds, 1.5 * spent - 0.5)
        yield min(progress, 1.0)
        if progress >= 1:
            return

"""Looks for a short frame that delivers nearly all of the throughput. That mostly grows with the length."""

from contextlib import suppress

from suite.instances.solution import Solution
from suite.solvers.clock import perf_counter
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan
from suite.solvers.frames.search import Search

MOST_SLOTS = 10_000
_SHARE = 0.95
_CLOSE_ENOUGH, _DESCENT = 0.97, 0.8
"""Bisection ends at this ratio of two lengths, and each thorough search tries this share of the last one."""


class Lengths:
    """The searches for frames of several lengths."""

    def __init__(self, pairs: Pairs, solution: Solution, plainest: Plan) -> None:
        self._pairs, self._solution, self._plainest = pairs, solution, plainest
        self._searches: dict[int, Search] = {}

    def search(self, size: int) -> Search:
        """The search for this many slots."""
        if size not in self._searches:
            self._searches[size] = Search(self._pairs, self._solution, self._plainest, size)
        return self._searches[size]

    def chosen(self) -> Search:
        """The shortest frame that delivers enough, or else the one that delivers most."""
        goal = min(self._goal(), self._most())
        enough = [size for size, search in self._searches.items() if search.best.throughput >= goal]
        return self._searches[min(enough)]

    def look_for_shortest(self, deadline: float) -> None:
        """Doubles the length until a frame delivers enough, and comes down again. May raise TimeoutError."""
        self._double(deadline)
        goal, size = self._goal(), len(self.chosen().best.slots)
        if self._most() < goal:
            return
        too_few = max((tried for tried in self._searches if tried < size), default=0)
        while too_few < min(size - 1, _CLOSE_ENOUGH * size):
            middle = (too_few + size) // 2
            if self._reaches(middle, goal, deadline):
                size = middle
            else:
                too_few = middle
        while size > 1 and self._reaches(int(_DESCENT * size), goal, deadline, thoroughly=True):
            size = int(_DESCENT * size)
        # Among short frames, one that the rates happen to divide well can beat longer ones.
        for short in range(1, size):
            if not self.search(short).is_small or self._reaches(short, goal, deadline):
                break

    def _double(self, deadline: float) -> None:
        """Single paths may fall short in a frame of any length, so for them it ends when it stops gaining."""
        size, goal, former = min(self._searches), _SHARE * self._solution.objective, 0.0
        while not self._reaches(size, goal, deadline) and size < MOST_SLOTS:
            is_long = size > 8 * len(self._plainest.slots)
            if self._pairs.single_path and is_long and self._most() < 1.01 * former:
                return
            size, former = min(2 * size, MOST_SLOTS), self._most()

    def _reaches(self, size: int, goal: float, deadline: float, thoroughly: bool = False) -> bool:
        """Tries one length, with a third of the time that is left."""
        if (now := perf_counter()) >= deadline:
            raise TimeoutError
        search = self.search(size)
        with suppress(TimeoutError):
            search.reach(goal, now + (deadline - now) / 3, thoroughly)
        return search.best.throughput >= goal

    def _most(self) -> float:
        return max(search.best.throughput for search in self._searches.values())

    def _goal(self) -> float:
        """If single paths fall short of the solution, the best of them is the measure."""
        goal = _SHARE * self._solution.objective
        return _SHARE * self._most() if self._pairs.single_path and self._most() < goal else goal

"""Turns a schedule of shares into a TDMA frame of whole slots."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter
from typing import Literal

from suite.instances.arrays import Ints
from suite.instances.errors import InputError, counted
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.instances.verifier import verify
from suite.solvers.frames.first_fit import plainest_frame
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan, as_solution
from suite.solvers.frames.search import Search
from suite.solvers.interrupts import clean_interrupts

MOST_SLOTS = 10_000
AUTO_SHARE = 0.95
"""A frame of "auto" slots delivers this share of the solution's throughput."""
_ENOUGH = 0.995
"""The share of the solution's throughput at which annealing is not worth its time."""

Slots = int | Literal["auto"]


@dataclass(frozen=True, eq=False)
class Frame:
    """Slots of equal length, repeated for ever."""

    slots: Sequence[Ints]
    """The radio links that transmit in each slot."""
    solution: Solution
    """The frame as a verified solution. Its objective is 0 if a demand is starved."""
    starved: tuple[int, ...] = ()
    """The demands that the slots leave without a route. A frame that has any is of no use."""
    enough_slots: int | None = None
    """If a demand is starved, a number of slots with which none is."""
    optimal: bool = False
    """Whether it is proven that no frame of this length delivers more."""
    interrupted: bool = False

    def starvation(self, instance: Instance) -> str:
        """Says which demand is starved, and what to do."""
        whom, size = str(instance.listed_demands()[self.starved[0]]), counted(len(self.slots), "slot")
        if len(self.starved) > 1:
            whom += f" and {counted(len(self.starved) - 1, 'other')}"
        if (self.enough_slots or 0) <= MOST_SLOTS:
            advice = f"With --slots {self.enough_slots}, every demand is served."
        else:
            advice = (
                f"It may take {self.enough_slots:,} slots, which is over the limit; choose fewer demands."
            )
        return f"No frame of {size} was found that serves all demands: {whom} would get nothing. {advice}"


def require_slots(slots: Slots) -> None:
    """Refuses a frame length outside the limits."""
    if slots != "auto" and (isinstance(slots, str) or not 1 <= slots <= MOST_SLOTS):
        shown = repr(slots) if isinstance(slots, str) else f"{slots:,}"
        raise InputError(f"A frame has 1 to {MOST_SLOTS:,} slots, or 'auto', not {shown}.")


def tdma_frame(
    instance: Instance,
    solution: Solution,
    slots: Slots,
    time_limit: float = math.inf,
    single_path: bool = False,
) -> Frame:
    """A frame of this many slots that follows the solution. Out of time, or at Ctrl-C, the best so far.

    With `single_path`, each demand has one route, and each node one next hop for a destination.
    """
    require_slots(slots)
    deadline, pairs = perf_counter() + time_limit, Pairs(instance, single_path)
    plainest = Plan.of(pairs, *plainest_frame(pairs))
    lengths = _Lengths(pairs, solution, plainest)
    search = lengths.search(min(len(plainest.slots), MOST_SLOTS) if slots == "auto" else slots)
    interrupted = False
    try:
        with suppress(TimeoutError), clean_interrupts():
            if slots == "auto":
                lengths.look_for_shortest(deadline)
            else:
                search.maximise(_ENOUGH * solution.objective, deadline)
    except KeyboardInterrupt:
        interrupted = True
    search = lengths.chosen()

    links, found = as_solution(pairs, search.best, solution.upper_bound)
    verify(instance, found)
    starved = () if found.objective > 0 else tuple(pairs.starved_by(search.best.flows, links).tolist())
    # Where a demand's source was chosen for it, the bound holds only for that choice.
    optimal = search.is_optimal and pairs.network.demand_ends is instance.demand_ends
    return Frame(links, found, starved, len(plainest.slots) if starved else None, optimal, interrupted)


class _Lengths:
    """The searches for frames of several lengths. The throughput mostly grows with the length."""

    def __init__(self, pairs: Pairs, solution: Solution, plainest: Plan) -> None:
        self._pairs, self._solution, self._plainest = pairs, solution, plainest
        self._searches: dict[int, Search] = {}

    def search(self, size: int) -> Search:
        if size not in self._searches:
            self._searches[size] = Search(self._pairs, self._solution, self._plainest, size)
        return self._searches[size]

    def chosen(self) -> Search:
        """The shortest frame that delivers enough, or else the one that delivers most."""
        goal = min(self._goal(), self._most())
        return self._searches[
            min(size for size, search in self._searches.items() if search.best.throughput >= goal)
        ]

    def look_for_shortest(self, deadline: float) -> None:
        """Doubles the length until a frame delivers enough, and then bisects."""
        size, goal = min(self._searches), AUTO_SHARE * self._solution.objective
        former = 0.0
        while not self._reaches(size, goal, deadline) and size < MOST_SLOTS:
            if (
                self._pairs.single_path
                and size > 8 * len(self._plainest.slots)
                and self._most() < 1.01 * former
            ):
                break
            size, former = min(2 * size, MOST_SLOTS), self._most()
        goal = self._goal()
        if self._most() < goal:
            return
        size = len(self.chosen().best.slots)
        too_few = max((tried for tried in self._searches if tried < size), default=0)
        while size - too_few > max(1, size // 30):
            middle = (too_few + size) // 2
            if self._reaches(middle, goal, deadline):
                size = middle
            else:
                too_few = middle
        # Among short frames, one that the rates happen to divide well can beat longer ones.
        for short in range(1, size):
            if not self.search(short).is_small or self._reaches(short, goal, deadline):
                break

    def _reaches(self, size: int, goal: float, deadline: float) -> bool:
        """Tries one length, with a third of the time that is left."""
        if (now := perf_counter()) >= deadline:
            raise TimeoutError
        search, deadline = self.search(size), now + (deadline - now) / 3
        with suppress(TimeoutError):
            search.reach(goal, deadline)
        return search.best.throughput >= goal

    def _most(self) -> float:
        return max(search.best.throughput for search in self._searches.values())

    def _goal(self) -> float:
        """Single paths may fall short of the solution in any frame. Then the best of them is the measure."""
        goal = AUTO_SHARE * self._solution.objective
        return AUTO_SHARE * self._most() if self._pairs.single_path and self._most() < goal else goal

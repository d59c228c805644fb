"""Turns a schedule of shares into a TDMA frame of whole slots."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from suite.instances.arrays import Ints
from suite.instances.errors import InputError, counted
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.instances.verifier import verify
from suite.solvers.clock import perf_counter
from suite.solvers.frames.first_fit import plainest_frame
from suite.solvers.frames.lengths import MOST_SLOTS, Lengths
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan, as_solution
from suite.solvers.interrupts import clean_interrupts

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
    timed_out: bool = False
    """Whether the time limit ended the search."""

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
    lengths = Lengths(pairs, solution, plainest)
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
    search, timed_out = lengths.chosen(), perf_counter() >= deadline

    links, found = as_solution(pairs, search.best, solution.upper_bound)
    verify(instance, found)
    starved = () if found.objective > 0 else tuple(pairs.starved_by(search.best.flows, links).tolist())
    # Where a demand's source was chosen for it, the bound holds only for that choice.
    optimal = search.is_optimal and pairs.network.demand_ends is instance.demand_ends
    enough_slots = len(plainest.slots) if starved else None
    return Frame(links, found, starved, enough_slots, optimal, interrupted, timed_out and not optimal)

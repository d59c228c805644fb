"""Turns a schedule of shares into a TDMA frame of whole slots.

Rounding the shares alone starves every link whose sets are shorter than a slot. So several frames are built,
for ever fewer routes, and each is judged by the throughput that it really allows. The best is then repacked
and rerouted in turn. This is a heuristic.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

import numpy as np

from suite.instances.arrays import Bools, Floats, Ints
from suite.instances.errors import InputError
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.instances.verifier import verify
from suite.solvers.frames.rerouting import reroute
from suite.solvers.frames.slots import airtime_of, completed, repacked
from suite.solvers.routes import Routes

MOST_SLOTS = 10_000
_FEWEST_SLOTS_OF_A_LINK = (0.0, 0.25, 0.5, 1.0, 2.0, np.inf)
"""In turn, routes are given up if one of their links needs less than this."""
_REPACKINGS = 12
_AMBITION = 1.05
"""A repacking aims at this multiple of the throughput so far."""
_ENOUGH = 0.99
"""The share of the solution's throughput at which repacking is not worth its time."""


@dataclass(frozen=True, eq=False)
class Frame:
    """Slots of equal length, repeated for ever."""

    slots: Sequence[Ints]
    """The links that transmit in each slot."""
    solution: Solution
    """The frame as a verified solution. Its objective is 0 if the slots were too few for some demand."""


def require_slots(slots: int) -> None:
    """Refuses a frame length outside the limits."""
    if not 1 <= slots <= MOST_SLOTS:
        raise InputError(f"A frame has 1 to {MOST_SLOTS:,} slots, not {slots:,}.")


def tdma_frame(instance: Instance, solution: Solution, slots: int, time_limit: float = math.inf) -> Frame:
    """A frame of this many slots that follows the solution. Out of time, or at Ctrl-C, the best so far."""
    require_slots(slots)
    search = _Search(instance, solution, slots, monotonic() + time_limit)
    with suppress(TimeoutError, KeyboardInterrupt):
        search.run()
    frame, flows = search.frame, search.flows
    if search.throughput > 0:
        busy = flows.sum(axis=0) > 0
        frame = [links[busy[links]] for links in frame]
    counts = Counter(tuple(links.tolist()) for links in frame if len(links))
    sets, shares = [np.array(links, np.int32) for links in counts], np.array(list(counts.values())) / slots
    found = Solution(search.throughput, sets, shares, flows, solution.upper_bound)
    verify(instance, found)
    return Frame(frame, found)


class _Search:
    """Holds the best frame so far, with flows that it carries. The first is for the paths of fewest hops."""

    def __init__(self, instance: Instance, solution: Solution, slots: int, deadline: float) -> None:
        self._instance, self._solution, self._slots, self._deadline = instance, solution, slots, deadline
        slowness = 1 / instance.capacities
        paths = _paths(instance, 1 + 1e-3 * slowness / slowness.max()).astype(np.float64)
        need = self._need(paths)
        self.frame = completed(instance.conflicts, [], need, slots)
        self.throughput = float((airtime_of(self.frame, len(need))[need > 0] / need[need > 0]).min())
        self.flows = paths * self.throughput

    def run(self) -> None:
        solution, conflicts = self._solution, self._instance.conflicts
        counts = np.floor(np.asarray(solution.shares) * self._slots + 1e-6).astype(int)
        whole = [links for links, count in zip(solution.sets, counts, strict=True) for _ in range(count)]
        for flows in self._routings():
            for start in (whole, []) if whole else ([],):
                self._try(completed(conflicts, start, self._need(flows), self._slots), flows > 0)
        frame, flows = self.frame, self._try(self.frame)
        for _ in range(_REPACKINGS):
            if not flows.any() or self.throughput >= _ENOUGH * solution.objective:
                break
            frame = repacked(conflicts, frame, _AMBITION * self._need(flows))
            flows = self._try(frame)

    def _routings(self) -> Iterator[Floats]:
        """Flows over ever fewer of the solution's routes, down to one path for each demand."""
        flows, airtime = self._solution.flows, self._need(self._solution.flows)
        lengths = np.divide(1, airtime, out=np.full(len(airtime), np.inf), where=airtime > 0)
        busiest, before = _paths(self._instance, lengths), None
        for fewest in _FEWEST_SLOTS_OF_A_LINK:
            allowed = busiest | ((flows > 0) & (airtime * self._slots >= fewest))
            if before is None or (allowed != before).any():
                yield self._reroute(airtime, allowed)[1] if fewest else flows
            before = allowed

    def _try(self, frame: list[Ints], allowed: Bools | None = None) -> Floats:
        """Routes over the frame, and keeps it if it is the best."""
        throughput, flows = self._reroute(airtime_of(frame, len(self._instance.links)), allowed)
        if throughput > self.throughput:
            self.frame, self.throughput, self.flows = frame, throughput, flows
        return flows

    def _reroute(self, airtime: Floats, allowed: Bools | None) -> tuple[float, Floats]:
        return reroute(self._instance, airtime, allowed, self._deadline - monotonic())

    def _need(self, flows: Floats) -> Floats:
        return flows.sum(axis=0) / self._instance.capacities


def _paths(instance: Instance, lengths: Floats) -> Bools:
    on_path = np.zeros((len(instance.demands), len(lengths)), bool)
    for row, path in zip(on_path, Routes(instance).shortest(lengths)[1], strict=True):
        row[path] = True
    return on_path

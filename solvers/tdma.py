"""Turns a schedule of shares into a TDMA frame of whole slots.

Rounding the shares alone starves every link whose sets are shorter than a slot. So several frames are built,
for ever fewer routes, and each is judged by the throughput that it really allows. This is a heuristic.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from suite.instances.arrays import Bools, Floats, Ints, packed
from suite.instances.errors import InputError
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.instances.verifier import verify
from suite.solvers.rerouting import reroute
from suite.solvers.routes import Routes

MOST_SLOTS = 10_000
_FEWEST_SLOTS_OF_A_LINK = (0.0, 0.25, 0.5, 1.0, 2.0, np.inf)
"""In turn, routes are given up if one of their links needs less than this."""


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


def tdma_frame(instance: Instance, solution: Solution, slots: int) -> Frame:
    """A frame of this many slots that follows the solution, with the best routing over it."""
    require_slots(slots)
    shares = np.floor(np.asarray(solution.shares) * slots + 1e-6).astype(int)
    whole = [links for links, count in zip(solution.sets, shares, strict=True) for _ in range(count)][:slots]
    scored = []
    for flows in _routings(instance, solution, slots):
        need = flows.sum(axis=0) / instance.capacities
        for start in (whole, []) if whole else ([],):
            frame = _completed(instance, start, need, slots)
            scored.append((reroute(instance, _airtime(instance, frame), flows > 0)[0], frame))
    frame = max(scored, key=lambda pair: pair[0])[1]

    throughput, flows = reroute(instance, _airtime(instance, frame))
    if throughput > 0:
        busy = flows.any(axis=0)
        frame = [links[busy[links]] for links in frame]
    counts = Counter(tuple(links.tolist()) for links in frame if len(links))
    sets = [np.array(links, np.int32) for links in counts]
    found = Solution(throughput, sets, np.array(list(counts.values())) / slots, flows, solution.upper_bound)
    verify(instance, found)
    return Frame(frame, found)


def _routings(instance: Instance, solution: Solution, slots: int) -> Iterator[Floats]:
    """Flows over ever fewer of the solution's routes, and last the paths of fewest hops."""
    airtime = solution.flows.sum(axis=0) / instance.capacities
    used = airtime > 0
    busiest = _paths(instance, np.divide(1, airtime, out=np.full(len(used), np.inf), where=used))
    before = np.zeros_like(busiest)
    for fewest in _FEWEST_SLOTS_OF_A_LINK:
        allowed = busiest | ((solution.flows > 0) & (airtime * slots >= fewest))
        if (allowed != before).any():
            yield reroute(instance, airtime, allowed)[1] if fewest else solution.flows
        before = allowed
    slowness = 1 / instance.capacities
    yield _paths(instance, 1 + 1e-3 * slowness / slowness.max()).astype(np.float64)


def _paths(instance: Instance, lengths: Floats) -> Bools:
    on_path = np.zeros((len(instance.demands), len(lengths)), bool)
    for row, path in zip(on_path, Routes(instance).shortest(lengths)[1], strict=True):
        row[path] = True
    return on_path


def _completed(instance: Instance, start: list[Ints], need: Floats, slots: int) -> list[Ints]:
    """`start` and further slots, each filled up with the links that are least served for their need."""
    links = np.flatnonzero(need).astype(np.int32)
    conflicts, need = instance.conflicts.subgraph(links), need[links]
    given = [np.searchsorted(links, np.intersect1d(slot, links)) for slot in start]
    served = np.bincount(packed(given)[1], minlength=len(links)) + 1e-6  # unserved: the neediest first
    frame = []
    for place in range(slots):
        kept = given[place] if place < len(given) else np.empty(0, np.int32)
        chosen = conflicts.fill(kept, need / served)
        served[chosen] += 1
        served[kept] -= 1
        frame.append(links[chosen])
    return frame


def _airtime(instance: Instance, frame: list[Ints]) -> Floats:
    return np.bincount(packed(frame)[1], minlength=len(instance.links)) / len(frame)

"""Schedules a wide network in a few slots of equal length, which are split in two again and again.

A set that spans a wide area is many nearly independent local choices. The timetable improves a sliver of one
set at a time, and needs thousands of sets. Here each slot is searched long and changed in place, so that good
choices pile up quickly. Otherwise this is the timetable's method of multipliers, with the same pressures.
"""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.solvers.clique_cg.settle import settle
from suite.solvers.clique_cg.subnetwork import Subnetwork, covering
from suite.solvers.clique_cg.timetable import Start
from suite.solvers.search.local import improved
from suite.solvers.toolkit.channels import Channels

# Chosen on networks of 500 to 20,000 nodes that are in no split.
FEWEST_SLOTS = 32
_SLOTS_PER_ROUND, _KICKS_PER_LINK = 32, 0.3
_PENALTY, _DAMPING, _MEAN_ROUNDS = 0.06, 0.4, 10
_NO_SETS = np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0), np.zeros(0, np.int64)


class Slots:
    """Call `improve` again and again. There is one channel, on which only pairs conflict."""

    def __init__(self, channels: Channels, start: Start, rng: np.random.Generator) -> None:
        self._channels, self._rng, self._unit = channels, rng, start.value
        self._airtime, self._routing = start.value / channels.network.capacities, start.routing.copy()
        self._weights = start.duals * channels.network.capacities
        self._mean_weights = self._weights.copy()
        self._sets = Ragged(np.zeros(FEWEST_SLOTS + 1, np.int64), np.zeros(0, np.int32))
        if start.schedule:
            self._sets = start.schedule[0].taken(rng.permutation(len(start.schedule[1]))[:FEWEST_SLOTS])
        self._total, self._next = 1.05, 0
        self._part: Subnetwork | None = None

    def __len__(self) -> int:
        return len(self._sets.starts) - 1

    def split(self) -> None:
        """Doubles the number of slots."""
        self._sets = self._sets.joined(self._sets)

    def start(self) -> Start:
        """Where a timetable, or further slots, can go on."""
        duals = self._mean_weights / self._channels.network.capacities
        schedule = self._sets, np.full(len(self), 1 / len(self))
        return Start(self._unit / self._total, self._routing, duals, schedule)

    def improve(self) -> None:
        """One round: better sets for some slots, then better parts, length, multipliers and paths."""
        routing, needed = self._routing, np.zeros(len(self._airtime), bool)
        needed[routing.paths.members] = True
        self._part = part = covering(self._channels, needed, self._part)
        links, paths = part.links, routing.paths.renumbered(part.places)
        sets = self._sets.renumbered(part.places)
        airtime, weights = self._airtime[links], self._weights[links]
        loads = paths.traffic(routing.parts, len(links)) * airtime
        # The price of a typical link rises by the share `_PENALTY` if it gets no airtime at all.
        worth = weights * loads
        penalty = _PENALTY * float((worth * weights).sum() / (worth * loads).sum()) if worth.any() else 1.0

        def shares() -> Floats:
            return part.served(sets).spread(np.full(len(self), 1 / len(self)), len(links))

        pressure = weights / penalty + loads - self._total * shares()
        sets = self._revised(part, sets, pressure[: part.on_air])
        fees, order = np.zeros(len(routing.parts)), routing.shuffled(self._rng)
        settle(*_NO_SETS, *paths, fees, routing.parts, routing.bundles, order, airtime, pressure, penalty)
        self._stretch(shares(), pressure, penalty)

        self._sets = Ragged(sets.starts, part.copies[sets.members])
        damping = _DAMPING * (_SLOTS_PER_ROUND / len(self)) ** 0.5
        self._weights[links] += damping * (penalty * np.maximum(pressure, 0) - weights)
        self._mean_weights += (self._weights - self._mean_weights) / _MEAN_ROUNDS
        routing.renew(self._weights * self._airtime)

    def _revised(self, part: Subnetwork, sets: Ragged, pressure: Floats) -> Ragged:
        """The sets, with better ones for the slots whose turn it is. Heavy links get most of the kicks."""
        if not (pressure > 0).any():
            return sets
        rng, slots, ends = self._rng, len(self), np.cumsum(np.maximum(pressure, 0))
        turn, self._next = (self._next + np.arange(_SLOTS_PER_ROUND)) % slots, self._next + _SLOTS_PER_ROUND
        kicks = rng.random((len(turn), 2 + int(_KICKS_PER_LINK * len(sets.members) / slots)))
        kicks = (np.searchsorted(ends, kicks * ends[-1]) + 0.5) / len(ends)
        graph, length = part.graph, self._total / slots
        revised = Ragged(*_revised(graph.indptr, graph.indices, *sets, pressure, length, turn, kicks))
        places = np.arange(slots)
        places[turn] = slots + np.arange(len(turn))
        return sets.joined(revised).taken(places)

    def _stretch(self, shares: Floats, pressure: Floats, penalty: float) -> None:
        """Changes the length of all slots by Newton's method, until their sets weigh 1 on average."""
        for _ in range(3):
            excess = (np.maximum(pressure, 0) * shares).sum() - 1 / penalty
            curvature = (shares[pressure > 0] ** 2).sum() + 1e-12
            step = np.clip(excess / curvature, -self._total / 8, self._total)
            self._total += float(step)
            pressure -= step * shares


@njit(cache=True, nogil=True)
def _revised(
    indptr: Offsets,
    indices: Ints,
    starts: Offsets,
    members: Ints,
    pressure: Floats,
    length: float,
    turn: Offsets,
    kicks: Floats,
) -> tuple[Offsets, Ints]:
    """For each slot in `turn`, a set that lowers the sum of squared pressures. Those change in place."""
    new_starts, new_members = [0], [np.int32(0)][:0]
    weights = np.empty(len(pressure))
    for k, slot in enumerate(turn):
        links = members[starts[slot] : starts[slot + 1]]
        for link in links:
            pressure[link] += length
        for link in range(len(pressure)):
            weights[link] = max(pressure[link], 0.0) ** 2 - max(pressure[link] - length, 0.0) ** 2
        for link in improved(indptr, indices, None, weights, links, kicks[k]):
            if weights[link] > 0:
                pressure[link] -= length
                new_members.append(link)
        new_starts.append(len(new_members))
    return np.array(new_starts), np.array(new_members)

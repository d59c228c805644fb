"""Chooses the links of each slot so that the squared shortages fall.

numba's cache misses an edit to `search/local.py` for the kernel here; touch this file too.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.solvers.frames.pairs import Pairs
from suite.solvers.search.ledger import Books, ledger_for
from suite.solvers.search.local import improved

_SLOTS_PER_PASS, _KICKS = 200, 2
_PASSES = 1000


class Packing:
    """Slots of radio links, none of which breaks a rule. Amounts are in slots of a pair's fastest link."""

    def __init__(self, pairs: Pairs, slots: Sequence[Ints]) -> None:
        instance = self._instance = pairs.instance
        self._pairs, self._slots, self._size = pairs, Ragged.of(slots), len(slots)
        self._worth = np.where(instance.wired, 0.0, instance.capacities / pairs.unit[instance.pairs])
        self._at_once = instance.radios[instance.links].min(axis=1)
        self._narrow(np.empty(0, np.int32))

    def slots(self) -> list[Ints]:
        """The links of the instance in each slot."""
        return self._slots.rows()

    def supply(self) -> Floats:
        """What the slots and cables give each pair."""
        pairs, links = self._pairs, self._slots.members
        on_air = np.bincount(self._instance.pairs[links], self._worth[links], len(pairs))
        return on_air + self._size * pairs.wired / pairs.unit

    def repack(self, wanted: Floats, rng: np.random.Generator) -> None:
        """Chooses some slots again, each in the light of all the others."""
        instance = self._instance
        useful = (wanted > 0)[instance.pairs] & ~instance.wired
        known = np.count_nonzero(useful[self._links])
        if known < np.count_nonzero(useful) or known < 0.8 * len(self._links):
            self._narrow(np.flatnonzero(useful).astype(np.int32))
        links, graph = self._links, self._graph
        if not len(links):
            return
        local = self._slots.renumbered(self._places)
        self._slots = Ragged(local.starts, links[local.members])
        turn, rest = np.split(rng.permutation(self._size), [_SLOTS_PER_PASS])
        starts, members = _swept(
            graph.indptr,
            graph.indices,
            self._ledger,
            *local.taken(turn),
            instance.pairs[links],
            instance.channels[links],
            self._worth[links],
            self._at_once[links],
            wanted - self.supply(),
            rng.random((len(turn), 1 + _KICKS)),
        )
        self._slots = Ragged(starts, links[members]).joined(self._slots.taken(rest))

    def _narrow(self, links: Ints) -> None:
        self._links, self._graph = links, self._instance.conflicts.subgraph(links)
        self._ledger = ledger_for(self._graph.budgets)
        self._places = np.full(len(self._instance.links), -1, np.int32)
        self._places[links] = np.arange(len(links))


def slots_for(
    pairs: Pairs, start: Sequence[Ints], needs: Floats, rng: np.random.Generator
) -> list[Ints] | None:
    """As many slots as `start` that give each pair what it needs, if a short search finds them."""
    packing, multipliers = Packing(pairs, start), np.zeros(len(pairs))
    for _ in range(_PASSES):
        packing.repack(needs + multipliers, rng)
        lacking = needs - packing.supply()
        if (lacking <= 1e-9).all():
            return packing.slots()
        multipliers = 0.97 * multipliers + 0.3 * (lacking > 1e-9) * rng.random(len(pairs))
    return None


@njit(cache=True)
def _swept(
    indptr: Offsets,
    indices: Ints,
    ledger: Books,
    starts: Offsets,
    members: Ints,
    pairs: Ints,
    channels: Ints,
    worth: Floats,
    at_once: Ints,
    shortage: Floats,
    draws: Floats,
) -> tuple[Offsets, Ints]:
    """Each slot becomes a heavy set, where a link weighs what it takes off its pair's squared shortage."""
    new_starts, new_members, gains = [0], [np.int32(0)][:0], np.empty(len(pairs))
    count = int(channels.max() + 1)
    for slot in range(len(starts) - 1):
        held = members[starts[slot] : starts[slot + 1]]
        for link in held:
            shortage[pairs[link]] += worth[link]
        for link, pair in enumerate(pairs):
            gains[link] = max(shortage[pair], 0.0) ** 2 - max(shortage[pair] - worth[link], 0.0) ** 2
        if count > 1:
            _offer_few_channels(
                held, pairs, channels, worth, at_once, shortage, gains, int(draws[slot, 0] * count), count
            )
        for link in improved(indptr, indices, ledger, gains, held[gains[held] > 0], draws[slot, 1:]):
            if shortage[pairs[link]] > 0:
                shortage[pairs[link]] -= worth[link]
                new_members.append(link)
        new_starts.append(len(new_members))
    return np.array(new_starts), np.array(new_members, np.int32)


@njit(cache=True)
def _offer_few_channels(
    held: Ints,
    pairs: Ints,
    channels: Ints,
    worth: Floats,
    at_once: Ints,
    shortage: Floats,
    gains: Floats,
    first: int,
    count: int,
) -> None:
    """A pair with radios to spare would take more channels than it lacks slots, so it is offered no more.

    The channels that it has come first, and then the others from `first` on.
    """
    ranks, start = np.empty(count, np.int64), 0
    has = np.zeros(len(pairs), np.bool_)
    has[held] = True
    while start < len(pairs):
        pair, end = pairs[start], start + 1
        while end < len(pairs) and pairs[end] == pair:
            end += 1
        wanted = int(np.ceil(shortage[pair]))
        if 0 < wanted < min(at_once[start], count):
            ranks[:] = count
            for link in range(start, end):
                rank = (channels[link] - first) % count - count * has[link]
                ranks[channels[link]] = min(ranks[channels[link]], rank)
            for link in range(start, end):
                if np.count_nonzero(ranks < ranks[channels[link]]) >= wanted:
                    gains[link] = 0.0
        start = end

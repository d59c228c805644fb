"""The conflicts of a network so dense that they cannot be listed, such as hundreds of nodes in one room."""

from typing import Any

import numpy as np
from numba import njit

from suite.instances import limits
from suite.instances.arrays import Bits, Bools, Floats, Ints, Offsets
from suite.instances.errors import InputError
from suite.instances.ragged import Ragged
from suite.instances.rules.budgets import Budgets, affords, spend
from suite.instances.rules.conflicts import ConflictGraph
from suite.instances.rules.groups import Groups

_ONE = np.uint64(1)
_ADVICE = "lower --comm-range and --interference-range, or list the links that exist with --links"


class DenseConflicts(ConflictGraph):
    """Each group of links has a row of bits for the links that conflict with it.

    A link's own row is the union of its groups' rows. Any part that is small enough can be listed.
    """

    listed = False

    def __init__(self, groups: Groups, budgets: Budgets) -> None:
        self._groups, self.budgets = groups, budgets
        members, links = groups.members(), groups.of_link.owners()
        rows = groups.channels[links].astype(np.int64) * (len(groups.rivals.starts) - 1)
        rows, places = np.unique(rows + groups.of_link.members, return_inverse=True)
        what = "pairs of a link and a group of links in a network too dense to list its conflicts"
        limits.require_at_most(len(rows) * len(self), limits.MOST_CONFLICT_BITS, what, _ADVICE)
        self._rows = Ragged(groups.of_link.starts, places.astype(np.int32))
        self._bits = _rival_bits(rows, *groups.rivals, *members, len(self))
        self._degrees = np.maximum(_degrees(*self._rows, self._bits) - 1, 0)

    def __reduce__(self) -> tuple[Any, ...]:
        return DenseConflicts, (self._groups, self.budgets)

    def __len__(self) -> int:
        return len(self._groups.channels)

    def __getattr__(self, name: str) -> Any:
        if name in ("indptr", "indices"):
            raise self._too_many(len(self))
        raise AttributeError(name)

    def degrees(self) -> Offsets:
        return self._degrees.copy()

    def neighbours(self, link: int) -> Ints:
        words = np.bitwise_or.reduce(self._bits[self._rows.row(self._known(link)[0])], axis=0)
        found = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")).astype(np.int32)
        return found[found != link]

    def subgraph(self, links: Any) -> ConflictGraph:
        known = self._known(links)
        if listed := self._groups.among(known).conflicts(limits.MOST_CONFLICTS):
            return ConflictGraph(*listed, self.budgets.among(known))
        raise self._too_many(len(known))

    def maximal_cliques(self, cliques: Ragged) -> Ragged:
        """Each clique made maximal. The links with the most conflicts are tried first."""
        crowded_first = np.argsort(-self._degrees, kind="stable")
        grown = [_grown(*self._rows, self._bits, clique, crowded_first) for clique in cliques.rows()]
        return Ragged.of([np.flatnonzero(inside).astype(np.int32) for inside in grown])

    def _first_fit(self, given: Ints, order: Offsets) -> Ints:
        return _first_fit(*self._rows, self._bits, self.budgets, given, order)

    def _conflicting_pair(self, links: Ints) -> tuple[int, int]:
        for link in links.tolist():
            for other in np.intersect1d(self.neighbours(link), links).tolist():
                return link, other
        return -1, -1

    def _too_many(self, links: int) -> InputError:
        return InputError(
            f"This needs the conflicts among {links:,} links as a list, and they are more than the limit of "
            f"{limits.MOST_CONFLICTS:,} pairs; {_ADVICE}."
        )


@njit(cache=True, inline="always")
def _has(words: Bits, link: int) -> bool:
    return bool(words[link >> 6] >> np.uint64(link & 63) & _ONE)


@njit(cache=True, inline="always")
def _unite(words: Bits, starts: Offsets, rows: Ints, bits: Bits, link: int) -> None:
    """Adds the link's neighbours to `words`. A radio link is among its own."""
    for row in rows[starts[link] : starts[link + 1]]:
        for word in range(len(words)):
            words[word] |= bits[row, word]


@njit(cache=True)
def _rival_bits(
    rows: Offsets, rival_starts: Offsets, rivals: Ints, member_starts: Offsets, members: Ints, links: int
) -> Bits:
    bits, count = np.zeros((len(rows), links // 64 + 1), np.uint64), len(rival_starts) - 1
    for place, row in enumerate(rows):
        group = row % count
        for rival in rivals[rival_starts[group] : rival_starts[group + 1]]:
            for link in members[member_starts[row - group + rival] : member_starts[row - group + rival + 1]]:
                bits[place, link >> 6] |= _ONE << np.uint64(link & 63)
    return bits


@njit(cache=True)
def _degrees(starts: Offsets, rows: Ints, bits: Bits) -> Offsets:
    degrees, words = np.zeros(len(starts) - 1, np.int64), np.empty(bits.shape[1], np.uint64)
    for link in range(len(degrees)):
        words[:] = 0
        _unite(words, starts, rows, bits, link)
        for word in words:
            count = 0
            while word:  # The compiler turns this loop into one instruction.
                word &= word - _ONE
                count += 1
            degrees[link] += count
    return degrees


@njit(cache=True)
def _first_fit(
    starts: Offsets, rows: Ints, bits: Bits, budgets: Budgets, given: Ints, order: Offsets
) -> Ints:
    blocked, chosen = np.zeros(bits.shape[1], np.uint64), np.empty(len(given) + len(order), np.int32)
    heard: Floats = np.zeros(len(chosen))
    busy, count, bind = np.zeros(len(budgets.radios), np.int32), 0, len(budgets.channels) > 0
    for place in range(len(chosen)):
        link = given[place] if place < len(given) else order[place - len(given)]
        if place >= len(given) and _has(blocked, link):
            continue
        if bind:
            if place >= len(given) and not affords(budgets, chosen[:count], heard, busy, link):
                continue
            spend(budgets, chosen[:count], heard, busy, link)
        chosen[count] = link
        count += 1
        blocked[link >> 6] |= _ONE << np.uint64(link & 63)
        _unite(blocked, starts, rows, bits, link)
    return chosen[:count]


@njit(cache=True)
def _grown(starts: Offsets, rows: Ints, bits: Bits, clique: Ints, order: Offsets) -> Bools:
    inside = np.zeros(len(order), np.bool_)
    fitting, words = np.full(bits.shape[1], ~np.uint64(0)), np.empty(bits.shape[1], np.uint64)
    for place in range(len(clique) + len(order)):
        link = clique[place] if place < len(clique) else order[place - len(clique)]
        if place < len(clique) or (_has(fitting, link) and not inside[link]):
            inside[link] = True
            words[:] = 0
            _unite(words, starts, rows, bits, link)
            fitting &= words
    return inside

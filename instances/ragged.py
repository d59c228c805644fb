"""Lists of links of unequal length, such as paths, cliques and sets, in the form that kernels take."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Bools, Floats, Indices, Ints, Offsets, packed


class Ragged(NamedTuple):
    """Row `i` is `members[starts[i]:starts[i + 1]]`."""

    starts: Offsets
    members: Ints

    @classmethod
    def of(cls, rows: Sequence[Ints]) -> Ragged:
        return cls(*packed(rows))

    @classmethod
    def grouped(cls, rows: Indices, members: Indices, count: int) -> Ragged:
        """`count` rows, with each member in the row named beside it. Within a row they keep their order."""
        starts = np.zeros(count + 1, np.int64)
        np.cumsum(np.bincount(rows, minlength=count), out=starts[1:])
        return cls(starts, members[np.argsort(rows, kind="stable")].astype(np.int32))

    def row(self, place: int) -> Ints:
        return self.members[self.starts[place] : self.starts[place + 1]]

    def owners(self) -> Ints:
        """For each entry of `members`, its row."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def taken(self, places: Indices) -> Ragged:
        """The rows at these places, in that order."""
        sizes = np.diff(self.starts)[places]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        entries = np.arange(starts[-1]) + np.repeat(self.starts[places] - starts[:-1], sizes)
        return Ragged(starts, self.members[entries])

    def rows(self) -> list[Ints]:
        return [self.members[start:end] for start, end in pairwise(self.starts.tolist())]

    def kept(self, keep: Bools) -> Ragged:
        """The rows where `keep` is true."""
        return Ragged(*_kept(self.starts, self.members, keep))

    def joined(self, other: Ragged) -> Ragged:
        starts = np.concatenate([self.starts, other.starts[1:] + self.starts[-1]])
        return Ragged(starts, np.concatenate([self.members, other.members]))

    def renumbered(self, places: Ints) -> Ragged:
        """With `places[link]` for each link, less those whose place is negative."""
        members = places[self.members]
        (gone,) = (members < 0).nonzero()
        if not len(gone):
            return Ragged(self.starts, members)
        return Ragged(self.starts - np.searchsorted(gone, self.starts), members[members >= 0])

    def sums(self, values: Floats) -> Floats:
        """For each row, the sum of its links' values."""
        return _sums(self.starts, self.members, values)

    def spread(self, amounts: Floats, links: int) -> Floats:
        """For each link, the sum of the amounts of the rows that it is in."""
        return _spread(self.starts, self.members, amounts, links)


@njit(cache=True)
def _kept(starts: Offsets, members: Ints, keep: Bools) -> tuple[Offsets, Ints]:
    new_starts, new_members = np.zeros(keep.sum() + 1, np.int64), np.empty_like(members)
    row = count = 0
    for k in range(len(keep)):
        if keep[k]:
            for link in members[starts[k] : starts[k + 1]]:
                new_members[count] = link
                count += 1
            row += 1
            new_starts[row] = count
    return new_starts, new_members[:count]


@njit(cache=True)
def _sums(starts: Offsets, members: Ints, values: Floats) -> Floats:
    sums = np.zeros(len(starts) - 1)
    for k in range(len(sums)):
        total = 0.0
        for link in members[starts[k] : starts[k + 1]]:
            total += values[link]
        sums[k] = total
    return sums


@njit(cache=True)
def _spread(starts: Offsets, members: Ints, amounts: Floats, links: int) -> Floats:
    totals = np.zeros(links)
    for k in range(len(amounts)):
        if amounts[k]:
            for link in members[starts[k] : starts[k + 1]]:
                totals[link] += amounts[k]
    return totals

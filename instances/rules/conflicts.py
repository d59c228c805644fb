"""The conflict graph: which links cannot transmit together. It knows nothing of why."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
lazy import networkx as nx
lazy from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints, Offsets, frozen
from suite.instances.rules.budgets import Budgets, affords, first_overspending, spend

_NO_BUDGETS = Budgets.none()


class ConflictGraph:
    """Link `e` conflicts with `indices[indptr[e]:indptr[e + 1]]`, which are in no particular order.

    With several channels or under SINR, a set also has to keep within `budgets`, which no pairs express.
    `greedy`, `fill` and `clash` respect both.
    """

    listed = True
    """Whether `indptr` and `indices` exist. A very dense network has them only for its subgraphs."""

    def __init__(self, indptr: Offsets, indices: Ints, budgets: Budgets | None = None) -> None:
        self.indptr, self.indices, self.budgets = frozen(indptr), frozen(indices), budgets or _NO_BUDGETS

    def __reduce__(self) -> tuple[Any, ...]:
        return ConflictGraph, (self.indptr, self.indices, self.budgets)  # so that a copy is read-only too

    @classmethod
    def from_pairs(cls, size: int, pairs: ArrayLike) -> ConflictGraph:
        """The graph on `size` links in which each of the pairs conflicts."""
        ends = np.asarray(pairs, np.int32).reshape(-1, 2)
        links, others = np.concatenate([ends, ends[:, ::-1]]).T.astype(np.int64)
        # One number for each pair sorts many times faster than rows do.
        keys = np.sort((links * size + others)[links != others])
        links, others = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        return cls(np.searchsorted(links, np.arange(size + 1)), others.astype(np.int32))

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def degrees(self) -> Offsets:
        """With how many links each link conflicts."""
        return np.diff(self.indptr)

    def neighbours(self, link: int) -> Ints:
        """The links that conflict with this one."""
        return self.indices[self.indptr[link] : self.indptr[link + 1]]

    def greedy(self, weights: ArrayLike) -> list[int]:
        """A maximal set: the heaviest link that still fits, again and again; ties go by link index."""
        return self.fill([], weights)

    def fill(self, links: ArrayLike, weights: ArrayLike) -> list[int]:
        """`links`, filled up to a maximal set as `greedy` would. Every built-in pricer ends with this.

        The given links are kept as they are, even if they conflict.
        """
        order = np.argsort(-self._per_link(weights), kind="stable")
        return sorted(self._first_fit(self._known(links), order).tolist())

    def clash(self, links: ArrayLike) -> tuple[int, int] | None:
        """Two of the links that conflict, or None if they can all transmit together.

        If no two conflict but together they exceed a budget, it is two of those that are too many.
        """
        known = self._known(links)
        first, second = self._conflicting_pair(known)
        if first < 0 and self.budgets.bind and (last := first_overspending(self.budgets, known)) >= 0:
            # Coming from the link that found no room, the first to find none is in its way.
            rotated = np.roll(known[: last + 1], 1)
            first, second = int(rotated[first_overspending(self.budgets, rotated)]), int(known[last])
        return None if first < 0 else (first, second)

    def subgraph(self, links: ArrayLike) -> ConflictGraph:
        """The conflicts among distinct `links`, which are numbered by their place in that list."""
        known = self._known(links)
        return ConflictGraph(*_induced(self.indptr, self.indices, known), self.budgets.among(known))

    def to_scipy(self) -> csr_array:
        """A symmetric sparse matrix with a 1 for each conflict. It is a copy, which may be changed."""
        entries = np.ones(len(self.indices)), self.indices.copy(), self.indptr.copy()
        return csr_array(entries, shape=(len(self), len(self)))

    def to_networkx(self) -> nx.Graph:
        """An undirected graph whose nodes are link indices."""
        return nx.from_dict_of_lists({link: self.neighbours(link).tolist() for link in range(len(self))})

    def _first_fit(self, given: Ints, order: Offsets) -> Ints:
        return _first_fit(self.indptr, self.indices, self.budgets, given, order)

    def _conflicting_pair(self, links: Ints) -> tuple[int, int]:
        return _clash(self.indptr, self.indices, links)

    # The kernels do not check their indices, and plugins call these methods.
    def _known(self, links: ArrayLike) -> Ints:
        array = np.asarray(links).ravel()
        if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= len(self)):
            raise IndexError(f"Links are integers from 0 to {len(self) - 1}, not {array}.")
        return array.astype(np.int32)

    def _per_link(self, weights: ArrayLike) -> Floats:
        array = np.asarray(weights, np.float64)
        if array.shape != (len(self),):
            raise ValueError(f"Expected a weight for each of {len(self)} links, not shape {array.shape}.")
        return array


@njit(cache=True)
def _first_fit(indptr: Offsets, indices: Ints, budgets: Budgets, given: Ints, order: Offsets) -> Ints:
    blocked = np.zeros(len(order), np.bool_)
    chosen = np.empty(len(given) + len(order), np.int32)
    count, bind = 0, len(budgets.channels) > 0
    heard, busy = np.zeros(len(chosen) if bind else 0), np.zeros(len(budgets.radios), np.int32)
    for place in range(len(chosen)):
        link = given[place] if place < len(given) else order[place - len(given)]
        if place < len(given) or not blocked[link]:
            if bind:
                if place >= len(given) and not affords(budgets, chosen[:count], heard, busy, link):
                    continue
                spend(budgets, chosen[:count], heard, busy, link)
            chosen[count] = link
            count += 1
            blocked[link] = True
            for other in indices[indptr[link] : indptr[link + 1]]:
                blocked[other] = True
    return chosen[:count]


@njit(cache=True)
def _clash(indptr: Offsets, indices: Ints, links: Ints) -> tuple[int, int]:
    inside = np.zeros(len(indptr) - 1, np.bool_)
    inside[links] = True
    for link in links:
        for other in indices[indptr[link] : indptr[link + 1]]:
            if inside[other]:
                return link, other
    return -1, -1


@njit(cache=True, nogil=True)
def _induced(indptr: Offsets, indices: Ints, links: Ints) -> tuple[Offsets, Ints]:
    place = np.full(len(indptr) - 1, -1, np.int32)
    room = 1
    for k, link in enumerate(links):
        place[link] = k
        room += min(indptr[link + 1] - indptr[link], len(links))
    starts = np.zeros(len(links) + 1, np.int64)
    members = np.empty(room, np.int32)
    count = 0
    for k, link in enumerate(links):
        for other in indices[indptr[link] : indptr[link + 1]]:
            found = place[np.uint32(other)]  # unsigned, so that numba need not check for negative indices
            members[np.uint64(count)] = found
            count += found >= 0
        starts[k + 1] = count
    return starts, members[:count].copy()

"""The conflict graph: which links cannot transmit together. It knows nothing of why."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from suite.instances.arrays import Floats, Ints, Offsets, frozen

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class ConflictGraph:
    """Link `e` conflicts with `indices[indptr[e]:indptr[e + 1]]`, which are in no particular order."""

    indptr: Offsets
    indices: Ints

    def __post_init__(self) -> None:
        frozen(self.indptr)
        frozen(self.indices)

    def __reduce__(self) -> tuple[type, tuple[Offsets, Ints]]:
        return ConflictGraph, (self.indptr, self.indices)  # so that a copy is read-only too

    @classmethod
    def from_pairs(cls, size: int, pairs: ArrayLike) -> "ConflictGraph":
        """The graph on `size` links in which each of the pairs conflicts."""
        ends = np.asarray(pairs, np.int32).reshape(-1, 2)
        ends = np.unique(np.concatenate([ends, ends[:, ::-1]]), axis=0)
        ends = ends[ends[:, 0] != ends[:, 1]]
        return cls(np.searchsorted(ends[:, 0], np.arange(size + 1)), ends[:, 1].copy())

    def __len__(self) -> int:
        return len(self.indptr) - 1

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
        return _first_fit(self.indptr, self.indices, self._known(links), order).tolist()

    def clash(self, links: ArrayLike) -> tuple[int, int] | None:
        """Two of the links that conflict, or None if they can all transmit together."""
        first, second = _clash(self.indptr, self.indices, self._known(links))
        return None if first < 0 else (first, second)

    def subgraph(self, links: ArrayLike) -> "ConflictGraph":
        """The conflicts among distinct `links`, which are numbered by their place in that list."""
        return ConflictGraph(*_induced(self.indptr, self.indices, self._known(links)))

    def to_scipy(self) -> "csr_array":
        """A symmetric sparse matrix with a 1 for each conflict. It is a copy, which may be changed."""
        from scipy.sparse import csr_array

        entries = np.ones(len(self.indices)), self.indices.copy(), self.indptr.copy()
        return csr_array(entries, shape=(len(self), len(self)))

    def to_networkx(self) -> "nx.Graph":
        """An undirected graph whose nodes are link indices."""
        import networkx as nx

        return nx.from_dict_of_lists({link: self.neighbours(link).tolist() for link in range(len(self))})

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
def _first_fit(indptr: Offsets, indices: Ints, given: Ints, order: Offsets) -> Ints:
    blocked = np.zeros(len(order), np.bool_)
    chosen = np.empty(len(given) + len(order), np.int32)
    count = 0
    for place in range(len(chosen)):
        link = given[place] if place < len(given) else order[place - len(given)]
        if place < len(given) or not blocked[link]:
            chosen[count] = link
            count += 1
            blocked[link] = True
            for other in indices[indptr[link] : indptr[link + 1]]:
                blocked[other] = True
    return np.sort(chosen[:count])


@njit(cache=True)
def _clash(indptr: Offsets, indices: Ints, links: Ints) -> tuple[int, int]:
    inside = np.zeros(len(indptr) - 1, np.bool_)
    inside[links] = True
    for link in links:
        for other in indices[indptr[link] : indptr[link + 1]]:
            if inside[other]:
                return link, other
    return -1, -1


@njit(cache=True)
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

"""Flows with a row per demand and a column per link, without the memory of a dense array."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy.sparse import csr_array, issparse

from suite.instances.arrays import Floats, Ints, Offsets, frozen

_DENSE_DEMANDS, _DENSE_ENTRIES = 500, 10_000_000


class SparseFlows(NDArrayOperatorsMixin):
    """Reads like the read-only array of flows. Sums and indexing are sparse; all else makes it dense.

    The flow on each link is known at once. Its split into demands is made when somebody asks for it, and
    drops any cycles, so a column of the split can add up to a little less than that flow.
    """

    ndim = 2

    def __init__(self, demands: int, traffic: Floats, split: Callable[[], csr_array]) -> None:
        self.shape = demands, len(traffic)
        self._traffic, self._split = traffic, split

    @classmethod
    def of(cls, matrix: csr_array) -> SparseFlows:
        """The flows in a sparse matrix."""
        return cls(matrix.shape[0], matrix.sum(axis=0), lambda: matrix)

    @cached_property
    def matrix(self) -> csr_array:
        """The flows as a scipy sparse matrix."""
        return self._split()

    def sum(self, axis: int | None = None) -> Any:
        """As numpy's. With `axis=0` it is the flow on each link, and costs nothing."""
        return self._traffic.copy() if axis == 0 else self.matrix.sum(axis=axis)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        part = self.matrix[key]
        return part.toarray() if issparse(part) else part

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.matrix.toarray(), dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        dense = [np.asarray(each) if isinstance(each, SparseFlows) else each for each in inputs]
        if any(isinstance(each, SparseFlows) for each in options.get("out", ())):
            raise ValueError("The flows are read-only.")
        return getattr(function, method)(*dense, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(frozen(np.asarray(self)), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return SparseFlows.of, (self.matrix,)


Flows = Floats | SparseFlows


def fits_densely(demands: int, links: int) -> bool:
    """Whether flows of this shape are held as a plain array."""
    return demands <= _DENSE_DEMANDS and demands * links <= _DENSE_ENTRIES


def as_flows(given: Flows | csr_array) -> Flows:
    """Flows as `Solution` and `State` hold them: a plain array, unless that would be large."""
    if fits_densely(*given.shape):
        return given if isinstance(given, np.ndarray) else flow_matrix(given).toarray()
    return given if isinstance(given, SparseFlows) else SparseFlows.of(flow_matrix(given))


def flow_matrix(flows: Any) -> csr_array:
    """Flows in any of the forms that a solution may hold, as a sparse matrix."""
    if isinstance(flows, SparseFlows):
        return flows.matrix
    if issparse(flows):
        return csr_array(flows, dtype=np.float64)
    return packed_flows(flows).matrix()


class PackedFlows(NamedTuple):
    """The arrays of a sparse matrix of flows. On a small network, scipy's checks cost more than its work."""

    starts: Offsets
    links: Offsets
    rates: Floats
    shape: tuple[int, int]

    def matrix(self) -> csr_array:
        """The flows as a scipy sparse matrix."""
        return csr_array((self.rates, self.links, self.starts), self.shape)


def packed_flows(flows: Any) -> PackedFlows:
    """A copy of flows in any of the forms that a solution may hold."""
    if isinstance(flows, SparseFlows) or issparse(flows):
        matrix = flow_matrix(flows)
        starts, links = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
        return PackedFlows(starts, links, matrix.data.copy(), matrix.shape)
    dense = np.asarray(flows, np.float64)
    if dense.ndim != 2:
        raise ValueError(f"flows have two dimensions, not {dense.ndim}")
    (rows, columns), entries = dense.shape, dense.ravel()
    (places,) = (entries != 0).nonzero()
    starts = places.searchsorted(np.arange(rows + 1) * columns)
    return PackedFlows(starts, places % max(columns, 1), entries[places], (rows, columns))


def spreading(groups: Ints, supply: Floats) -> csr_array:
    """The matrix that shares each group's flow among its parallel links, in proportion to their supply.

    `groups` has each link's group. A group with no supply shares its flow equally.
    """
    supply = supply + (np.bincount(groups, supply)[groups] == 0)
    totals, (links,) = np.bincount(groups, supply), supply.nonzero()
    parts = supply[links] / totals[groups[links]]
    return csr_array((parts, (groups[links], links)), shape=(len(totals), len(supply)))

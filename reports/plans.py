"""A schedule or a frame as a drawing holds it: only the links in use, and no more than a page can take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints
from suite.instances.flows import flow_matrix
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.reports.charts import rounded
lazy from suite.solvers.frames.tdma import Frame

MOST_ROUTE_ENTRIES = 250_000
"""With more links in all routes together, a drawing holds only the total traffic."""
MOST_SET_ENTRIES = 400_000
"""A drawing holds the longest sets, or the first slots, up to this many links in all."""
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A schedule or a frame, with the traffic that it carries."""

    objective: float = 0
    routes: list[list[tuple[int, float]]]
    """For each demand, its places in `loaded` and their Mbit/s. Empty if they would be too many."""
    sets: list[tuple[float, list[int]]]
    """The share of time of each set or slot, and its places in `links`."""
    omitted: int = 0
    """How many further sets or slots there are."""
    traffic: list[float] | None = None
    """Mbit/s for each of `loaded`. None means the sums of `routes`."""
    airtime: list[float] | None = None
    """The share of time for which each of `links` is on. None means the sums of `sets`."""


@dataclass(frozen=True)
class Use:
    """What a plan holds, still by the instance's own links and pairs. Cables are in no set."""

    solution: Solution
    traffic: Floats
    sets: list[Ints]
    shares: Floats

    @classmethod
    def of_schedule(cls, instance: Instance, solution: Solution) -> Use:
        """Its sets, longest first, with only the links that carry something."""
        traffic, shares = _traffic(instance, solution), np.asarray(solution.shares, np.float64)
        shown = (traffic[instance.pairs] > 0) & ~instance.wired
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > _NEGLIGIBLE)]
        sets = [np.asarray(solution.sets[k], np.int32) for k in order]
        return cls(solution, traffic, [links[shown[links]] for links in sets], shares[order])

    @classmethod
    def of_frame(cls, instance: Instance, frame: Frame) -> Use:
        """Its slots in order, with every radio link that the frame's table has."""
        slots = [np.asarray(links, np.int32) for links in frame.slots]
        sets = [links[~instance.wired[links]] for links in slots]
        return cls(frame.solution, _traffic(instance, frame.solution), sets, np.ones(len(sets)) / len(sets))

    def airtime(self, instance: Instance) -> Floats:
        """The share of time for which each link is on."""
        airtime = instance.wired.astype(np.float64)
        for links, share in zip(self.sets, self.shares, strict=True):
            airtime[links] += share
        return airtime


class Places:
    """Numbers the pairs and the links that any of the plans uses."""

    def __init__(self, instance: Instance, uses: Sequence[Use], bottlenecks: Sequence[int]) -> None:
        self._instance = instance
        scheduled = np.any([use.airtime(instance) > 0 for use in uses], axis=0) & ~instance.wired
        pairs = np.any([use.traffic > 0 for use in uses], axis=0)
        pairs[instance.pairs[scheduled]] = True
        pairs[instance.pairs[np.array(bottlenecks, int)]] = True
        links = scheduled | (instance.wired & pairs[instance.pairs])
        self._pairs, self._links = np.flatnonzero(pairs), np.flatnonzero(links)
        self._of_pair, self._of_link = np.cumsum(pairs) - 1, np.cumsum(links) - 1

    def loaded(self) -> list[list[int]]:
        """As `Drawing.loaded`."""
        return self._instance.links[np.searchsorted(self._instance.pairs, self._pairs)].tolist()

    def links(self) -> list[tuple[int, int, float]]:
        """As `Drawing.links`."""
        instance, links = self._instance, self._links
        pairs, channels = self._of_pair[instance.pairs[links]].tolist(), instance.channels[links].tolist()
        return list(zip(pairs, channels, rounded(instance.capacities[links]), strict=True))

    def plan(self, use: Use) -> Plan:
        """The plan by these numbers."""
        kept = np.count_nonzero(np.cumsum([len(links) for links in use.sets]) <= MOST_SET_ENTRIES)
        sets = [self._of_link[links].tolist() for links in use.sets[:kept]]
        return Plan(
            objective=float(use.solution.objective),
            routes=self._routes(use),
            sets=list(zip(rounded(use.shares[:kept]), sets, strict=True)),
            omitted=len(use.sets) - len(sets),
            traffic=rounded(use.traffic[self._pairs]),
            airtime=rounded(use.airtime(self._instance)[self._links]),
        )

    def _routes(self, use: Use) -> list[list[tuple[int, float]]]:
        flows = flow_matrix(use.solution.flows)
        if flows.nnz > MOST_ROUTE_ENTRIES:
            return []
        pairs = self._instance.pairs[flows.indices]
        flows = csr_array((flows.data * (use.traffic[pairs] > 0), pairs, flows.indptr.copy()), flows.shape)
        flows.sum_duplicates()
        flows.data[flows.data <= _least_flow(self._instance, use.solution)] = 0
        flows.eliminate_zeros()
        entries = list(zip(self._of_pair[flows.indices].tolist(), rounded(flows.data), strict=True))
        return [entries[start:end] for start, end in pairwise(flows.indptr.tolist())]


def _least_flow(instance: Instance, solution: Solution) -> float:
    """A flow below this is the rounding error of a linear program."""
    return _NEGLIGIBLE * max(solution.objective, 0) * instance.demand_weights.min()


def _traffic(instance: Instance, solution: Solution) -> Floats:
    """Mbit/s for each pair of nodes. Parallel links pool their capacity, so theirs is added up."""
    flows = flow_matrix(solution.flows)
    traffic = np.bincount(instance.pairs, np.ones(flows.shape[0]) @ flows)
    return np.where(traffic > _least_flow(instance, solution), traffic, 0)

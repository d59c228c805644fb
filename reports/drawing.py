"""A network with its routes, schedule and frame, as the data that `assets/model.js` reads.

The published results store drawings, so a field keeps its meaning, and a new one needs a default.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints
from suite.instances.flows import flow_matrix
from suite.instances.instance import Instance
from suite.instances.rules.geometry import lengths
from suite.instances.solution import Solution
from suite.instances.wording import interference_rule
from suite.reports.charts import rounded
from suite.reports.layout import laid_out
from suite.reports.short_names import short_names

if TYPE_CHECKING:
    from suite.solvers.frames.tdma import Frame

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


@dataclass(frozen=True, kw_only=True)
class Drawing(Plan):
    """A network, and the plan of its schedule. Nodes are indices into `names`."""

    names: list[str]
    labels: list[str] | None = None
    """Shorter names, if any name is long."""
    positions: list[list[float]]
    """Metres from the lower left corner, with heights if there are any."""
    unplaced: list[int] = field(default_factory=list)
    """The nodes whose position was made up."""
    neighbours: list[list[int]]
    """For each node, how far ahead each later node is that it has a radio link with."""
    cables: list[list[int]] = field(default_factory=list)
    boosted: list[tuple[int, int, float]] = field(default_factory=list)
    """The ends and the boost of the radio links that are longer than the reach."""
    channels: list[str] = field(default_factory=lambda: ["0"])
    radios: list[int] | None = None
    """For each node, if there are several channels."""
    jamming_radius: float | None
    """None under the rules that have none."""
    acks: bool = False
    rule: str = ""

    demands: list[list[int]]
    """The source and the target, as places in `terminals`."""
    terminals: list[list[int]] | None = None
    """The nodes of each end, of which any will do. None means that end `k` is node `k`."""
    weights: list[float] | None = None
    """None means that all are 1."""
    gateways: list[int] = field(default_factory=list)

    loaded: list[list[int]]
    """The ordered pairs of nodes that the schedule or the frame uses."""
    links: list[tuple[int, int, float]] | None = None
    """Their links in use: the place in `loaded`, the channel (-1 if wired) and the rate. None means that
    link `k` is the only one of pair `k`."""
    bottlenecks: list[tuple[list[int], float]]
    """The ends of a link and its share of the total price, worst first."""
    frame: Plan | None = None
    solver: str = ""


def draw(
    instance: Instance,
    solution: Solution | None,
    solver: str = "",
    bottlenecks: Sequence[tuple[int, float]] = (),
    frame: "Frame | None" = None,
) -> Drawing:
    """Links that only fill a set up, and carry nothing, are left out of the schedule."""
    solution = solution or Solution(0.0, [], np.zeros(0), np.zeros((0, len(instance.links))))
    worst = worst_pairs(instance, bottlenecks)
    schedule = _Use.of_schedule(instance, solution)
    slots = _Use.of_frame(instance, frame) if frame else None
    places = _Places(instance, [schedule, slots] if slots else [schedule], [link for link, _ in worst])
    radio, names = instance.radio, [str(node) for node in instance.nodes]
    labels, weights = short_names(names), instance.demand_weights
    return Drawing(
        **vars(places.plan(schedule)),
        names=names,
        labels=None if labels == names else labels,
        positions=_positions(instance),
        unplaced=np.flatnonzero(np.isnan(instance.positions[:, 0])).tolist(),
        neighbours=_neighbours(instance),
        cables=_undirected(instance.links[instance.wired]).tolist(),
        boosted=_boosted(instance),
        channels=[str(label) for label in radio.channel_labels],
        radios=instance.radios.tolist() if len(radio.channel_labels) > 1 else None,
        jamming_radius=radio.jamming_radius if radio.interference == "protocol" else None,
        acks=radio.acks,
        rule=interference_rule(instance),
        demands=instance.demand_ends.tolist(),
        terminals=[row.tolist() for row in instance.terminals.rows()],
        weights=rounded(weights) if (weights != 1).any() else None,
        gateways=_gateways(instance).tolist(),
        loaded=places.loaded(),
        links=places.links(),
        bottlenecks=[(instance.links[link].tolist(), rounded([share])[0]) for link, share in worst],
        frame=places.plan(slots) if slots else None,
        solver=solver,
    )


def worst_pairs(instance: Instance, bottlenecks: Sequence[tuple[int, float]]) -> list[tuple[int, float]]:
    """The bottlenecks, worst first, with parallel links counted together under the fastest of them."""
    shares = np.zeros(instance.pairs[-1] + 1)
    for link, share in bottlenecks:
        shares[instance.pairs[link]] += share
    by_rate = np.lexsort((-instance.capacities, instance.pairs))
    fastest = by_rate[np.searchsorted(instance.pairs, np.arange(len(shares)))]
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > 0)]
    return list(zip(fastest[order].tolist(), shares[order].tolist(), strict=True))


@dataclass(frozen=True)
class _Use:
    """What a plan holds, still by the instance's own links and pairs. Cables are in no set."""

    solution: Solution
    traffic: Floats
    sets: list[Ints]
    shares: Floats

    @classmethod
    def of_schedule(cls, instance: Instance, solution: Solution) -> "_Use":
        traffic, shares = _traffic(instance, solution), np.asarray(solution.shares, np.float64)
        shown = (traffic[instance.pairs] > 0) & ~instance.wired
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > _NEGLIGIBLE)]
        sets = [np.asarray(solution.sets[k], np.int32) for k in order]
        return cls(solution, traffic, [links[shown[links]] for links in sets], shares[order])

    @classmethod
    def of_frame(cls, instance: Instance, frame: "Frame") -> "_Use":
        slots = [np.asarray(links, np.int32) for links in frame.slots]
        sets = [links[~instance.wired[links]] for links in slots]
        return cls(frame.solution, _traffic(instance, frame.solution), sets, np.ones(len(sets)) / len(sets))

    def airtime(self, instance: Instance) -> Floats:
        airtime = instance.wired.astype(np.float64)
        for links, share in zip(self.sets, self.shares, strict=True):
            airtime[links] += share
        return airtime


class _Places:
    """Numbers the pairs and the links that any of the plans uses."""

    def __init__(self, instance: Instance, uses: Sequence[_Use], bottlenecks: Sequence[int]) -> None:
        self._instance = instance
        scheduled = np.any([use.airtime(instance) > 0 for use in uses], axis=0) & ~instance.wired
        pairs = np.any([use.traffic > 0 for use in uses], axis=0)
        pairs[instance.pairs[scheduled]] = True
        pairs[instance.pairs[np.array(bottlenecks, int)]] = True
        links = scheduled | (instance.wired & pairs[instance.pairs])
        self._pairs, self._links = np.flatnonzero(pairs), np.flatnonzero(links)
        self._of_pair, self._of_link = np.cumsum(pairs) - 1, np.cumsum(links) - 1

    def loaded(self) -> list[list[int]]:
        return self._instance.links[np.searchsorted(self._instance.pairs, self._pairs)].tolist()

    def links(self) -> list[tuple[int, int, float]]:
        instance, links = self._instance, self._links
        pairs, channels = self._of_pair[instance.pairs[links]].tolist(), instance.channels[links].tolist()
        return list(zip(pairs, channels, rounded(instance.capacities[links]), strict=True))

    def plan(self, use: _Use) -> Plan:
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

    def _routes(self, use: _Use) -> list[list[tuple[int, float]]]:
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


def _gateways(instance: Instance) -> Ints:
    """The nodes of any end that most of the demands share, with at least three different other ends."""
    ends = instance.demand_ends
    demands, partners = np.bincount(ends.ravel()), np.bincount(np.unique(np.sort(ends), axis=0).ravel())
    shared = np.flatnonzero((2 * demands > len(ends)) & (partners >= 3))
    return np.unique(instance.terminals.taken(shared).members)


def _undirected(links: Ints) -> Ints:
    """Each pair of linked nodes once, with the lower index first."""
    place_value = int(links.max(initial=0)) + 1
    codes = np.unique(links.min(axis=1).astype(np.int64) * place_value + links.max(axis=1))
    return np.column_stack(np.divmod(codes, place_value))


def _positions(instance: Instance) -> list[list[float]]:
    pairs = _undirected(instance.links)
    positions = laid_out(instance.positions, pairs)
    decimals = int(3.5 - np.log10(np.median(lengths(positions, pairs)) or 1))
    corner = np.append(positions[:, :2].min(axis=0), 0)[: positions.shape[1]]
    return (positions - corner).round(decimals).tolist()


def _neighbours(instance: Instance) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in instance.nodes]
    for first, second in _undirected(instance.links[~instance.wired]).tolist():
        neighbours[first].append(second - first)
    return neighbours


def _boosted(instance: Instance) -> list[tuple[int, int, float]]:
    if instance.radio.interference == "hops":
        return []
    pairs = _undirected(instance.links[~instance.wired])
    boosts = instance.radio.boost(lengths(instance.positions, pairs))
    return list(zip(*pairs[boosts > 1].T.tolist(), rounded(boosts[boosts > 1]), strict=True))

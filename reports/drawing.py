"""A network with its routes, schedule and frame, as the data that `assets/model.js` reads.

The published results store drawings, so a field keeps its meaning, and a new one needs a default.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Ints
from suite.instances.instance import Instance
from suite.instances.rules.geometry import lengths
from suite.instances.solution import Solution
from suite.instances.wording import interference_rule
from suite.reports.charts import rounded
from suite.reports.layout import laid_out
from suite.reports.plans import Places, Plan, Use
from suite.reports.short_names import short_names
lazy from suite.solvers.frames.tdma import Frame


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
    frame: Frame | None = None,
) -> Drawing:
    """Links that only fill a set up, and carry nothing, are left out of the schedule."""
    solution = solution or Solution(
        0.0, [], np.zeros(0), csr_array((len(instance.demands), len(instance.links)))
    )
    worst = worst_pairs(instance, bottlenecks)
    schedule = Use.of_schedule(instance, solution)
    slots = Use.of_frame(instance, frame) if frame else None
    places = Places(instance, [schedule, slots] if slots else [schedule], [link for link, _ in worst])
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

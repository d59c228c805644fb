"""A network with its demands: the problem that a solver is given."""

import hashlib
import json
import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from suite.instances.arrays import Bools, Floats, Ints, frozen
from suite.instances.commodities import Commodities, commodities_of
from suite.instances.description import Demand, Edge, End, NodeId, Pair
from suite.instances.ragged import Ragged
from suite.instances.rules.geometry import lengths
from suite.instances.rules.links import ANY_CHANNEL, WIRED, Edges
from suite.instances.rules.radio import BASIC_SETTINGS, Radio
lazy from suite.instances.rules.conflicts import ConflictGraph
lazy from suite.instances.rules.interference import conflict_graph


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """Read-only arrays of node and link indices. `build_instance` makes one from node ids.

    A pair of nodes has a link for its cable and one for each channel, and under SINR for each rate.
    """

    name: str
    nodes: tuple[NodeId, ...]
    positions: Floats
    """Metres, one row per node: x, y, and z if the nodes have heights. NaN if the node has no position."""
    radio: Radio
    radios: Ints
    """For each node, in how many links of a set it can be."""
    edges: Edges
    """The edges that were listed. Unless one of them is a radio edge, all pairs within reach are linked."""
    listed_conflicts: Ints
    """One row `(source, target, other source, other target)` per pair that may not share a channel."""

    links: Ints
    """One row `(source, target)` per link, ordered by source and then target."""
    capacities: Floats
    """Mbit/s per link, all positive."""
    channels: Ints
    """Each link's place in `radio.channel_labels`, or -1 if it is wired."""
    thresholds: Floats
    """The SINR that each link needs, as a plain ratio. It is 0 under the other rules."""

    terminals: Ragged
    """The distinct ends of the demands. Each row is one node, or several of which any will do."""
    demand_ends: Ints
    """For each demand, the rows of `terminals` that are its sources and its targets."""
    demand_weights: Floats
    """A demand gets its weight times the objective."""

    def __post_init__(self) -> None:
        own = (getattr(self, field.name) for field in fields(self))
        for array in (*own, *self.edges, *self.terminals):
            if isinstance(array, np.ndarray):
                frozen(array)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # A copy is read-only too, and the conflict graph is quicker to build than to send.
        return Instance, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        sizes = f"{len(self.nodes)} nodes, {len(self.links)} links, {len(self.demands)} demands"
        return f"<Instance {self.name!r}: {sizes}>"

    @cached_property
    def demands(self) -> Ints:
        """One row `(source, target)` per demand. Where an end has several nodes, this is the first."""
        return frozen(self.terminals.members[self.terminals.starts[self.demand_ends]])

    @cached_property
    def commodities(self) -> Commodities:
        """The demands, grouped by the ends that they share."""
        return commodities_of(self.terminals, self.demand_ends)

    @cached_property
    def wired(self) -> Bools:
        """Which links are cables. They conflict with nothing, and are on whether or not a set lists them."""
        return frozen(self.channels == WIRED)

    @cached_property
    def pairs(self) -> Ints:
        """For each link, the number of its pair of nodes. Parallel links have the same one."""
        new_pair = (np.diff(self.links, axis=0, prepend=-1) != 0).any(axis=1)
        return frozen(np.cumsum(new_pair, dtype=np.int32) - 1)

    @cached_property
    def conflicts(self) -> ConflictGraph:
        """Which links cannot transmit together; built on first use."""
        return conflict_graph(self)

    @cached_property
    def is_basic(self) -> bool:
        """Whether it uses nothing beyond format 1: one channel, the protocol rule and equal demands."""
        return bool(
            tuple(self.radio.settings()) == BASIC_SETTINGS
            and (self.radios == 1).all()
            and not np.isnan(self.positions).any()
            and not self.edges.wired.any()
            and (self.edges.channels == ANY_CHANNEL).all()
            and (lengths(self.positions, self.links) <= self.radio.reach).all()
            and not len(self.listed_conflicts)
            and (np.diff(self.terminals.starts) == 1).all()
            and (self.demand_weights == 1).all()
        )

    @cached_property
    def content_hash(self) -> str:
        """Identifies the problem, whatever its name. Only inputs are hashed, never computed capacities."""
        edges, settings = self.edges, self.radio.settings()
        inputs: list[Any] = [self.nodes, self.positions.tolist()]
        if self.is_basic:
            live = edges.capacities != 0
            listed = [edges.ends[live].tolist(), np.nan_to_num(edges.capacities[live], nan=-1).tolist()]
            inputs += [list(settings.values()), self.demands.tolist(), listed if len(live) else None]
        else:
            demands = *self.terminals, self.demand_ends, self.demand_weights
            inputs += [
                settings,
                *(a.tolist() for a in (self.radios, *edges, self.listed_conflicts, *demands)),
            ]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:20]

    def sources(self, demand: int) -> Ints:
        """The nodes from which a demand may start."""
        return self.terminals.row(self.demand_ends[demand, 0])

    def targets(self, demand: int) -> Ints:
        """The nodes at which a demand may end."""
        return self.terminals.row(self.demand_ends[demand, 1])

    def ends(self, link: int) -> Pair:
        """The ids of a link's transmitter and receiver."""
        source, target = self.links[link]
        return self.nodes[source], self.nodes[target]

    def describe(self, link: int) -> str:
        """A link as messages show it."""
        ends, labels = "{} -> {}".format(*self.ends(link)), self.radio.channel_labels
        if self.wired[link]:
            return f"{ends} (wired)"
        return f"{ends} (channel {labels[self.channels[link]]})" if len(labels) > 1 else ends

    def listed_demands(self) -> list[Demand]:
        """The demands by node ids, as `build_instance` takes them."""
        groups = [tuple(self.nodes[node] for node in row.tolist()) for row in self.terminals.rows()]
        ends: list[End] = [group if len(group) > 1 else group[0] for group in groups]
        rows = zip(self.demand_ends.tolist(), self.demand_weights.tolist(), strict=True)
        return [Demand(ends[source], ends[target], weight) for (source, target), weight in rows]

    def listed_edges(self) -> list[Edge]:
        """The edges by node ids, as `build_instance` takes them. Those within reach are not listed."""
        ids, labels = self.nodes, (*self.radio.channel_labels, None)  # so that ANY_CHANNEL gives None
        rows = zip(*(array.tolist() for array in self.edges), strict=True)
        return [
            Edge(ids[source], ids[target], None if math.isnan(rate) else rate, wired, labels[channel])
            for (source, target), rate, wired, channel in rows
        ]

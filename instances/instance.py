"""A network with its demands: the problem that a solver is given."""

import hashlib
import json
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from suite.instances.arrays import Floats, Ints, frozen
from suite.instances.rules.radio import Radio

if TYPE_CHECKING:
    from suite.instances.rules.conflicts import ConflictGraph

NodeId = str | int


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """Read-only arrays of node and link indices. `build_instance` makes one from node ids."""

    name: str
    nodes: tuple[NodeId, ...]
    positions: Floats
    """Metres, one row per node: x, y, and z if the nodes have heights."""
    radio: Radio
    links: Ints
    """One row `(source, target)` per link, ordered by source and then target."""
    capacities: Floats
    """Mbit/s per link, all positive."""
    demands: Ints
    """One row `(source, target)` per demand."""
    listed_rates: Floats | None = None
    """If the links were listed rather than derived: the rate given for each, NaN where none was."""

    def __post_init__(self) -> None:
        for array in (self.positions, self.links, self.capacities, self.demands, self.listed_rates):
            if array is not None:
                frozen(array)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # A copy is read-only too, and the conflict graph is quicker to build than to send.
        return Instance, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        sizes = f"{len(self.nodes)} nodes, {len(self.links)} links, {len(self.demands)} demands"
        return f"<Instance {self.name!r}: {sizes}>"

    @cached_property
    def conflicts(self) -> "ConflictGraph":
        """Which links cannot transmit together; built on first use."""
        from suite.instances.rules.interference import conflict_graph

        return conflict_graph(self.positions, self.links, self.radio.jamming_radius)

    @cached_property
    def content_hash(self) -> str:
        """Identifies the problem, whatever its name. Only inputs are hashed, never computed capacities."""
        rates = self.listed_rates
        listed = None if rates is None else [self.links.tolist(), np.nan_to_num(rates, nan=-1).tolist()]
        inputs = [self.nodes, self.positions.tolist(), astuple(self.radio), self.demands.tolist(), listed]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:20]

    def ends(self, link: int) -> tuple[NodeId, NodeId]:
        """The ids of a link's transmitter and receiver."""
        source, target = self.links[link]
        return self.nodes[source], self.nodes[target]

    def describe(self, link: int) -> str:
        """A link as messages show it."""
        return "{} -> {}".format(*self.ends(link))

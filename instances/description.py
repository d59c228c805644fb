"""The parts of a network as its owner names them: by node ids."""

from typing import NamedTuple

NodeId = str | int
Pair = tuple[NodeId, NodeId]
Channel = str | int
End = NodeId | tuple[NodeId, ...]
"""One node, or any of several."""


class Edge(NamedTuple):
    """A listed, directed connection. Its capacity in Mbit/s, unless None, replaces the radio model's."""

    source: NodeId
    target: NodeId
    capacity: float | None = None
    wired: bool = False
    channel: Channel | None = None
    """The one channel that it works on. Without one, a radio edge works on each of the channels."""


class Demand(NamedTuple):
    """Traffic from any of the sources to any of the targets. It gets its weight times the objective."""

    source: End
    target: End
    weight: float = 1.0

    def __str__(self) -> str:
        return f"{_named(self.source)} -> {_named(self.target)}"


def nodes_of(end: End | list[NodeId]) -> tuple[NodeId, ...]:
    """The one node or the several nodes at an end of a demand."""
    return tuple(end) if isinstance(end, tuple | list) else (end,)


def _named(end: End) -> str:
    nodes = nodes_of(end)
    if len(nodes) == 1:
        return str(nodes[0])
    shown = ", ".join(map(str, nodes[:3]))
    return f"any of {shown}" if len(nodes) <= 3 else f"any of {shown} and {len(nodes) - 3:,} more"

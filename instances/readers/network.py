"""A network as its file gives it, and the instance that is made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from suite.instances.build import ListedLink
from suite.instances.description import NodeId, Pair
from suite.instances.instance import Instance
from suite.instances.readers.records import Records


@dataclass(frozen=True)
class Network:
    """What a reader found. Nothing has been checked, merged or projected yet."""

    name: str
    nodes: Sequence[NodeId]
    attributes: Records
    """A row for each node, with its position among the columns."""
    links: Sequence[ListedLink] | None = None
    both_ways: bool = False
    demands: Sequence[Pair] = ()
    radio: Mapping[str, float] = field(default_factory=dict)
    is_instance: bool = False
    """Whether this is an instance file, whose x and y are local metres by definition."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Imported:
    """An instance, with a note on each thing that was assumed, merged or left out on the way."""

    instance: Instance
    notes: tuple[str, ...] = ()


def unread_note(names: Sequence[str], kind: str) -> list[str]:
    """A note that names the columns or attributes which were not used, if there are any."""
    return (
        [f"Not used, of the {kind}: {', '.join(names[:12])}{', ...' * (len(names) > 12)}."] if names else []
    )

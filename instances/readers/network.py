"""A network as its file gives it, and the instance that is made of it."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from suite.instances.description import Demand, NodeId, Pair
from suite.instances.errors import InputWarning, counted, printable
from suite.instances.instance import Instance
from suite.instances.readers.records import Records

_NAMES_SHOWN = 12


@dataclass(frozen=True)
class Network:
    """What a reader found. Nothing has been checked, merged or projected yet."""

    name: str
    nodes: Sequence[NodeId]
    attributes: Records
    """A row for each node, with its position among the columns."""
    links: Records | None = None
    """A row for each listed link; None if the file lists none, so that the reach decides."""
    both_ways: bool | None = None
    """Whether a listed link stands for both directions; None if the file does not say."""
    demands: Sequence[Demand] = ()
    conflicts: Sequence[tuple[Pair, Pair]] = ()
    radio: Mapping[str, Any] = field(default_factory=dict)
    is_instance: bool = False
    """Whether this is an instance file, whose keys, units and defaults are fixed by its format."""
    is_map: bool = False
    """Whether the nodes reported themselves, so that the user cannot mend a gap in the data."""
    is_drawing: bool = False
    """Whether x and y may be places on a screen."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Imported:
    """An instance, with a note on each thing that was used, assumed, merged or left out on the way."""

    instance: Instance
    notes: tuple[str, ...] = ()

    def warn(self, source: str) -> None:
        """For a caller that returns no notes: warns of those on what the instance lacks of its source."""
        for note in self.notes:
            if note.startswith(("Not used", "Left out", "Merged")):
                warnings.warn(printable(f"{source}: {note}"), InputWarning, stacklevel=3)


def listing(names: Iterable[object]) -> str:
    """The first few of some names, for a note."""
    texts = [str(name) for name in names]
    shown, more = ", ".join(texts[:_NAMES_SHOWN]), len(texts) - _NAMES_SHOWN
    return f"{shown} and {more:,} more" if more > 0 else shown


def unread_note(names: Sequence[str], kind: str) -> list[str]:
    """A note that names the columns or attributes which were not used, if there are any."""
    return [f"Not used, of the {kind}: {listing(names)}."] if names else []


def left_out_note(reason: str, count: int, noun: str) -> list[str]:
    """A note that counts what was left out for a reason, if anything was."""
    return [f"Left out, as {reason}: {counted(count, noun)}."] if count else []

"""The channels that links are fixed to, and how many radios each node has."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from suite.instances.description import Channel, Edge, NodeId
from suite.instances.errors import InputError, counted
from suite.instances.readers.cells import is_blank
from suite.instances.readers.columns import Column
from suite.instances.readers.network import Network, listing
from suite.instances.readers.records import Records
from suite.instances.rules.radio import Radio


def label(cell: Any) -> Channel:
    """A channel's label: a whole number if it spells one, and otherwise text."""
    text = str(cell).strip()
    return int(float(text)) if re.fullmatch(r"\d{1,15}(\.0*)?", text) else text


def _spelling(channel: Channel) -> str:
    """What `2.4 GHz`, `2,4ghz` and `2.4G` have in common."""
    return re.sub(r"\s|[gm](hz)?$", "", str(channel).lower()).replace(",", ".")


def channel_column(records: Records) -> Column | None:
    """The column that tells channels apart most finely, of those that are not empty."""
    found = filter(None, (records.find(role) for role in ("channel", "frequency", "band")))
    return next((column for column in found if not all(map(is_blank, records.peek(column)))), None)


def listed_channels(
    records: Records, wired: Sequence[bool], exact: bool, notes: list[str]
) -> list[Channel | None]:
    """Each row's channel. `exact` takes the key `channel` as it is, for an instance file."""
    column = records.named("channel") if exact else channel_column(records)
    if column is None:
        return [None] * records.size
    cells = records.values(column)
    if exact:
        for row, cell in enumerate(cells):
            if isinstance(cell, bool) or not isinstance(cell, str | int | np.integer | None):
                raise records.fault(row, column, "but a channel's label is text or a whole number")
        return cells
    first_spelling: dict[str, Channel] = {}
    channels = [
        None if is_wired or is_blank(cell) else first_spelling.setdefault(_spelling(label(cell)), label(cell))
        for cell, is_wired in zip(cells, wired, strict=True)
    ]
    name = records.name(column)
    if first_spelling:
        notes.append(f"Channels are from {name}: {listing(first_spelling.values())}.")
    blank = sum(channel is None for channel in channels) - sum(wired)
    if blank and len(first_spelling) > 1:
        notes.append(f"Taken to work on every channel, as {name} is blank: {counted(blank, 'link')}.")
    return channels


def channel_setting(
    used: Sequence[Channel], stated: Any | None
) -> tuple[int | tuple[Channel, ...], dict[Channel, Channel | None]]:
    """The radio's channels, and which of them each `used` label means. `stated` is what the user gave."""
    first_spelling: dict[str, Channel] = {}
    for channel in used:
        first_spelling.setdefault(_spelling(channel), channel)
    labels = tuple(sorted(first_spelling.values(), key=lambda channel: (isinstance(channel, str), channel)))
    if stated is None and len(labels) == 1:
        return 1, dict.fromkeys(used)
    if stated is not None:
        radio = Radio(channels=stated)
        covered = set(first_spelling) <= set(map(_spelling, radio.channel_labels))
        if not covered and radio.channels != len(labels):
            raise InputError(
                f"The links are on the channels {listing(labels)}, but the radio has "
                f"{listing(radio.channel_labels)}. Leave out --channels, or give it every label, as in "
                f"--channels {','.join(map(str, labels)).replace(' ', '')}."
            )
        labels = radio.channel_labels if covered else labels
    known = {_spelling(channel): channel for channel in labels}
    return labels, {channel: known[_spelling(channel)] for channel in used}


def own_radios(network: Network, notes: list[str]) -> dict[NodeId, int]:
    """The number of radios of each node that has its own."""
    records = network.attributes
    if not (column := records.find("radios")):
        return {}
    counts = records.amounts(column)
    for row in np.flatnonzero((counts < 1) | (counts % 1 > 0))[:1]:
        raise records.fault(row, column, "but a node has a whole number of radios, and at least 1")
    given = np.flatnonzero(~np.isnan(counts)).tolist()
    if given:
        notes.append(
            f"The number of radios is from {records.name(column)}, for {counted(len(given), 'node')}."
        )
    return {network.nodes[row]: int(counts[row]) for row in given}


def require_radios(edges: Sequence[Edge], radio: Radio, own: Mapping[NodeId, int]) -> None:
    """Asks about a node that has links on several channels, and no number of radios."""
    used: dict[NodeId, set[Channel]] = defaultdict(set)
    for edge in edges:
        if not edge.wired:
            for node in (edge.source, edge.target):
                used[node].update(radio.channel_labels if edge.channel is None else [edge.channel])
    for node, channels in used.items():
        if len(channels) > 1 and node not in own:
            most = max(map(len, used.values()))
            raise InputError(
                f"Node {node!r} has links on {len(channels)} channels. How many radios has it? Give --radios "
                f"{most} if nodes use their channels at once, --radios 1 if they switch between them, or a "
                "column `radios` for the nodes."
            )

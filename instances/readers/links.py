"""Listed links: their ends, direction, medium, channel and rate, as the rows give them."""

import math
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.description import Channel, NodeId, Pair
from suite.instances.errors import InputError
from suite.instances.limits import MOST_LINKS
from suite.instances.readers.cells import is_blank
from suite.instances.readers.channels import channel_column, listed_channels
from suite.instances.readers.columns import Column, set_aside
from suite.instances.readers.layouts import Layout, naming
from suite.instances.readers.liveness import out_of_service
from suite.instances.readers.network import left_out_note, listing, unread_note
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.quality import delivery_ratios
from suite.instances.readers.records import Records
from suite.instances.readers.roster import Roster
from suite.instances.storage import reading

ENDS = ("source", "target")
LINKS = Layout("links", "source and target", naming(ENDS), MOST_LINKS)
_TUNNEL = re.compile(r"vpn|tunnel|fastd|wireguard|l2tp|vxlan|ipsec|^gre$")
_CABLE = re.compile(
    r"cable|ethernet|wired|wireline|fib(er|re)|copper|coax|powerline|^other$"
    r"|(?<![a-z])(lan|eth|wire|utp|sfp|plc|g?pon|[avx]?dsl|cat ?[5-8][ae]?)(?![a-z])"
)
_RADIO = re.compile(r"wireless|wi-?fi|radio|air ?fiber")
_FASTEST_MBPS = 100_000
_CHANNEL_WIDTHS = (
    *(1, 1.4, 2, 3, 4, 5, 8, 10, 15, 20, 22, 25, 30, 40, 50, 60, 80, 160, 320, 2160),
    *(125, 250, 500),  # LoRa's, in kHz
)


@dataclass(frozen=True)
class LinkTable:
    """The rows of one file's links."""

    records: Records
    both_ways: bool | None = None
    path: Path | None = None
    """The file, unless it is the network's own."""
    is_instance: bool = False
    is_map: bool = False

    def blamed(self) -> AbstractContextManager[None]:
        """Makes an error name this table's file."""
        return reading(self.path) if self.path else nullcontext()


class Link(NamedTuple):
    """One direction of a row. Its rate is in Mbit/s, before the delivery ratio."""

    source: NodeId
    target: NodeId
    rate: float | None
    wired: bool
    channel: Channel | None
    delivery: float
    table: LinkTable
    row: int


def ends(records: Records) -> list[Pair]:
    """The source and target of each record."""
    return list(zip(*(records.ids(records.require(role)) for role in ENDS), strict=True))


def read_links(
    table: LinkTable, roster: Roster, options: NetworkOptions, notes: list[str]
) -> tuple[list[Link], bool]:
    """The directed links, and whether any row is a radio link. One that is down has a delivery of 0."""
    records, exact = table.records, table.is_instance
    if not records.size:
        return [], False
    records.ignore(options.ignore_columns)
    pairs = _known_ends(records, roster)
    if not exact:
        names = ", ".join(records.name(records.require(role)) for role in ENDS)
        file = f" of {table.path.name}" if table.path else ""
        notes.append(f"Links are from {names}{file}.")
    wired = _wired(records, notes)
    channels = listed_channels(records, wired, exact, notes)
    rates = [None if math.isnan(rate) else rate for rate in _rates(records, exact, notes).tolist()]
    down, ratios = [False] * records.size, np.ones((records.size, 2))
    if not exact:
        down = out_of_service(records, "link", notes)
        must_be_measured = ~(np.array(wired) | down | table.is_map)
        ratios = delivery_ratios(records, must_be_measured, notes)
        ratios[down] = 0
    keys = list(zip(pairs, channels, strict=True))
    both_ways = {
        medium: _both_ways(
            table, [key for key, own in zip(keys, wired, strict=True) if own == medium], options
        )
        for medium in dict.fromkeys(wired)
    }
    if not exact or options.link_direction:
        notes += _direction_notes(both_ways)

    links = []
    for row, ((source, target), (there, back)) in enumerate(zip(pairs, ratios.tolist(), strict=True)):
        if source != target:
            links.append(Link(source, target, rates[row], wired[row], channels[row], there, table, row))
            if both_ways[wired[row]]:
                links.append(Link(target, source, rates[row], wired[row], channels[row], back, table, row))
    notes += left_out_note("going from a node to itself", sum(a == b for a, b in pairs), "link")
    dead = sum(link.delivery == 0 and not down[link.row] for link in links)
    notes += left_out_note("delivering nothing", dead, "directed link")
    notes += unread_note(records.unread(), "links")
    return links, not all(wired)


def _known_ends(records: Records, roster: Roster) -> list[Pair]:
    pairs: list[Pair] = []
    for row, given in enumerate(ends(records)):
        source, target = roster.get(given[0]), roster.get(given[1])
        if source is None or target is None:
            raise roster.stranger(records.where(row), given[source is not None])
        pairs.append((source, target))
    return pairs


def _wired(records: Records, notes: list[str]) -> list[bool]:
    """For each row, whether it is a cable or a tunnel. A column of yes and no comes before the type."""
    stated: list[bool | None] = [None] * records.size
    for role in ("wireless", "wired"):
        if column := records.find(role):
            flags = [flag if flag is None else flag == (role == "wired") for flag in records.flags(column)]
            stated = [old if new is None else new for old, new in zip(stated, flags, strict=True)]
            notes.append(f"Which links are wired is from {records.name(column)}.")
    if not (column := records.find("type")):
        return [bool(flag) for flag in stated]
    kinds = ["" if is_blank(cell) else str(cell).strip().lower() for cell in records.values(column)]
    by_kind = {kind: _names_a_wire(kind) for kind in set(kinds)}
    wired = [by_kind[kind] if flag is None else flag for kind, flag in zip(kinds, stated, strict=True)]
    for medium, word in ((False, "radio"), (True, "wired")):
        if taken := sorted(
            {kind or "blank" for kind, own in zip(kinds, wired, strict=True) if own == medium}
        ):
            notes.append(f"Taken as {word}: links whose {records.name(column)} is {listing(taken)}.")
    return wired


def _names_a_wire(kind: str) -> bool:
    """A tunnel is wired whatever it runs over, but a `wireless LAN` is no cable."""
    return bool(_TUNNEL.search(kind) or (_CABLE.search(kind) and not _RADIO.search(kind)))


def _rates(records: Records, exact: bool, notes: list[str]) -> Floats:
    """Each row's rate in Mbit/s, or NaN."""
    column = records.find("capacity") or records.find("bandwidth")
    if column is None:
        return np.full(records.size, np.nan)
    rates = records.amounts(column)
    if np.isnan(rates).all():
        return rates
    if not exact and not records.states_unit(column):
        _require_megabits(records, column, rates[rates > 0])
    if not exact or records.name(column) != "capacity":
        notes.append(f"Rates are from {records.name(column)}, in {records.unit(column)}.")
    return rates


def _require_megabits(records: Records, column: Column, values: Floats) -> None:
    """Asks about numbers with no unit that may be bit/s, or under `bandwidth` the widths of channels."""
    name, widths = records.name(column), np.outer(_CHANNEL_WIDTHS, (1, 1e3, 1e6))
    if not records.find("capacity") and (channel_column(records) or np.isin(values, widths).all()):
        raise InputError(
            f"Is {name!r} a rate, or the width of a channel? For a rate, rename it to rate_mbps; for a "
            f"width, {set_aside(name)}, and give the width with --bandwidth."
        )
    if len(values) and values.min() > _FASTEST_MBPS:
        raise InputError(
            f"Is {name!r} in bit/s? As Mbit/s, even the slowest link would have over 100 Gbit/s. Put the "
            "unit in its name, as in rate_bps or rate_mbps."
        )


def _both_ways(table: LinkTable, keys: list[tuple[Pair, Channel | None]], options: NetworkOptions) -> bool:
    """Whether each of these rows, which are all radio links or all wired, stands for both directions."""
    if options.link_direction:
        return options.link_direction == "both-ways"
    if table.both_ways is not None:
        return table.both_ways
    listed = dict.fromkeys(
        (source, target, channel) for (source, target), channel in keys if source != target
    )
    lone = [(source, target) for source, target, channel in listed if (target, source, channel) not in listed]
    if 0 < len(lone) < len(listed):
        raise InputError(
            f"Some links have a row for each direction, but {lone[0][0]} -> {lone[0][1]} has only one. Say "
            "what a row stands for with --link-direction one-way or --link-direction both-ways."
        )
    return bool(lone)


def _direction_notes(both_ways: dict[bool, bool]) -> Iterator[str]:
    subjects = {False: "radio link", True: "wired link"}
    if len(set(both_ways.values())) == 1:
        subjects = {next(iter(both_ways)): "link"}
    for medium, subject in subjects.items():
        ways = "both ways" if both_ways[medium] else "one way"
        yield f"Each listed {subject} is taken to work {ways} (see --link-direction)."

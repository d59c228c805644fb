"""Listed links: reading them, and settling on one radio link for each ordered pair of nodes."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from suite.instances.build import ListedLink
from suite.instances.description import NodeId, Pair
from suite.instances.errors import InputError, counted
from suite.instances.limits import MOST_LINKS
from suite.instances.readers.network import unread_note
from suite.instances.readers.options import Direction
from suite.instances.readers.records import Records
from suite.instances.readers.tables import read_table

ENDS = ("source", "target")
_NOT_RADIO = re.compile(
    r"vpn|tunnel|fastd|wireguard|l2tp|cable|ethernet|wired|fib(er|re)|^(other|lan|eth)$", re.IGNORECASE
)


def ends(records: Records) -> list[Pair]:
    """The source and target of each record."""
    return list(zip(*(records.ids(records.require(role)) for role in ENDS), strict=True))


def radio_links(records: Records, notes: list[str]) -> list[ListedLink]:
    """The records as links, without those whose type says that they are not radio links."""
    pairs = ends(records)
    rates = np.full(len(pairs), np.nan)
    if rate := records.find("capacity"):
        rates = records.numbers([rate])[:, 0]
    for row in np.flatnonzero(rates < 0)[:1]:
        raise InputError(f"{records.where(row)} has capacity {rates[row]:g}; a capacity cannot be negative.")
    kinds = records.values(kind) if (kind := records.find("type")) else [""] * len(pairs)
    links = [
        (*pair, None if math.isnan(rate) else rate)
        for pair, rate, kind in zip(pairs, rates.tolist(), kinds, strict=True)
        if not _NOT_RADIO.search(str(kind))
    ]
    if len(links) < len(pairs):
        notes.append(
            f"Left out as VPN, cable or other than radio: {counted(len(pairs) - len(links), 'link')}."
        )
    notes += unread_note(records.unread(), "links")
    return links


def read_links(path: Path, direction: Direction | None, notes: list[str]) -> tuple[list[ListedLink], bool]:
    """The links of a table, and whether each row stands for both directions."""
    links = radio_links(read_table(path, [ENDS], MOST_LINKS), notes)
    pairs = {link[:2] for link in links if link[0] != link[1]}
    lone = [link for link in links if link[:2] in pairs and (link[1], link[0]) not in pairs]
    if direction is None and lone and any((target, source) in pairs for source, target in pairs):
        raise InputError(
            f"Some links have a row for each direction, but {lone[0][0]} -> {lone[0][1]} has only one. Say "
            "what a row stands for with --link-direction one-way or --link-direction both-ways."
        )
    if direction is None and lone:
        notes.append("Each row of the link table is taken to work both ways (see --link-direction).")
    return links, direction == "both-ways" or (direction is None and bool(lone))


def settled(
    links: Sequence[ListedLink],
    both_ways: bool,
    named: Mapping[str, NodeId],
    placed: Collection[NodeId],
    notes: list[str],
) -> list[ListedLink]:
    """Distinct directed links between placed nodes. Of a repeated link's rates, the lowest counts."""
    rates: dict[Pair, float | None] = {}
    unplaced = loops = repeats = 0
    for first, second, rate in links:
        for node in (first, second):
            if str(node) not in named:
                raise InputError(f"The link {first} -> {second} names {node!r}, which is not a node.")
        pair = named[str(first)], named[str(second)]
        if pair[0] == pair[1]:
            loops += 1
        elif pair[0] not in placed or pair[1] not in placed:
            unplaced += 1
        else:
            repeats += pair in rates
            for way in (pair, (pair[1], pair[0]))[: 1 + both_ways]:
                rates[way] = min((r for r in (rates.get(way), rate) if r is not None), default=None)
    for count, text in (
        (unplaced, "Left out, as an end has no position: {}."),
        (loops, "Left out, as going from a node to itself: {}."),
        (repeats, "Merged with an earlier listing, at the lowest rate given: {}."),
    ):
        notes += [text.format(counted(count, "link"))] * (count > 0)
    return [(*pair, rate) for pair, rate in rates.items()]

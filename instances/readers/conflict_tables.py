"""Pairs of links that may not share a channel: measured, or known for another reason."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from suite.instances.description import Edge, Pair
from suite.instances.errors import InputError, counted
from suite.instances.limits import MOST_LISTED_CONFLICTS
from suite.instances.readers.columns import Column, matches, words
from suite.instances.readers.edges import Site
from suite.instances.readers.layouts import Layout
from suite.instances.readers.links import ENDS, Link
from suite.instances.readers.network import left_out_note, unread_note
from suite.instances.readers.options import NetworkOptions, paths
from suite.instances.readers.roster import Roster
from suite.instances.readers.tables import read_table
from suite.instances.rules.geometry import lengths
from suite.instances.storage import reading

Conflict = tuple[Pair, Pair]
LinkTest = Callable[[Pair], bool | None]
"""True of a radio link, false of one that is left out or beyond the reach, and None of any other pair."""
_WHICH_LINK = {"a", "b", "first", "second", "other", "victim", "interferer", "interfering"}


def _columns(names: Sequence[str]) -> list[Column]:
    """The source and target of the first link and of the second, or nothing if the names are not those."""
    plain = [" ".join(w for w in words(re.sub(r"\d", " ", name)) if w not in _WHICH_LINK) for name in names]
    sources, targets = (matches(plain, role) for role in ENDS)
    if len(sources) != 2 or len(targets) != 2:
        return []

    def link(column: Column) -> set[str]:
        name = names[column.place]
        return {*re.findall(r"\d+", name), *_WHICH_LINK.intersection(words(name))}

    if link(sources[0]) == link(targets[1]) != link(targets[0]):
        targets.reverse()
    return [sources[0], targets[0], sources[1], targets[1]]


_BARE = ("source1", "target1", "source2", "target2")
_CONFLICTS = Layout(
    "conflicts",
    "source1, target1, source2 and target2",
    lambda names: bool(_columns(names)),
    MOST_LISTED_CONFLICTS,
    _BARE,
)


def link_test(
    listed: Sequence[Link], edges: Sequence[Edge], site: Site, roster: Roster, by_reach: bool
) -> LinkTest:
    """The test of a network whose `listed` links became these edges, or that is linked by the reach."""

    @cache
    def listed_pairs() -> dict[Pair, bool]:
        pairs = {(link.source, link.target): False for link in listed if not link.wired}
        return pairs | {(edge.source, edge.target): True for edge in edges if not edge.wired}

    def is_link(pair: Pair) -> bool | None:
        if not by_reach or pair[0] == pair[1]:
            return listed_pairs().get(pair)
        within = lengths(site.points, np.array([[site.index[node] for node in pair]]))[0] <= site.radio.reach
        return bool(within) and roster.absent.keys().isdisjoint(pair)

    return is_link


def chosen_conflicts(
    own: Sequence[Conflict],
    roster: Roster,
    is_link: LinkTest,
    options: NetworkOptions,
    notes: list[str],
) -> list[Conflict]:
    """The file's `own` conflicts and those of the options' tables."""
    found = _resolved(own, lambda row: f"Listed conflict {row + 1}", roster, is_link, notes)
    for path in paths(options.conflicts_file):
        with reading(path):
            found += _from_table(path, roster, is_link, notes)
    return found


def _from_table(
    path: Path,
    roster: Roster,
    is_link: LinkTest,
    notes: list[str],
) -> list[Conflict]:
    records = read_table(path, [_CONFLICTS], notes)
    columns = _columns(records.names)
    given = [((a, b), (c, d)) for a, b, c, d in zip(*map(records.ids, columns), strict=True)]
    notes.append(
        f"Conflicts are from {', '.join(map(records.name, columns))} of {path.name}: "
        f"{counted(len(given), 'pair')} of links, each in the direction listed only."
    )
    notes += unread_note(records.unread(), "conflicts")
    return _resolved(given, records.where, roster, is_link, notes)


def _resolved(
    given: Sequence[Conflict],
    where: Callable[[int], str],
    roster: Roster,
    is_link: LinkTest,
    notes: list[str],
) -> list[Conflict]:
    known: dict[Pair, Pair | None] = {}

    def link(pair: Pair, row: int) -> Pair | None:
        if pair not in known:
            source, target = roster.get(pair[0]), roster.get(pair[1])
            if source is None or target is None:
                raise roster.stranger(where(row), pair[source is not None])
            if (exists := is_link((source, target))) is None:
                raise InputError(f"{where(row)} names {source} -> {target}, which is not a radio link.")
            known[pair] = (source, target) if exists else None
        return known[pair]

    conflicts = []
    for row, pairs in enumerate(given):
        first, second = link(pairs[0], row), link(pairs[1], row)
        if first and first == second:
            raise InputError(
                f"{where(row)} names {first[0]} -> {first[1]} twice; a conflict takes two links."
            )
        if first and second:
            conflicts.append((first, second))
    notes += left_out_note("a link is left out or beyond the reach", len(given) - len(conflicts), "conflict")
    return conflicts

"""Settles the listed links into the edges of an instance: one for each pair of nodes and medium."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.description import Edge, NodeId
from suite.instances.errors import InputError, counted
from suite.instances.limits import MOST_LINKS
from suite.instances.readers.links import Link
from suite.instances.readers.network import left_out_note
from suite.instances.readers.options import NetworkOptions
from suite.instances.rules.geometry import lengths, pairs_within
from suite.instances.rules.radio import Radio


@dataclass(frozen=True)
class Site:
    """Every node's place, with NaN for none, and the radio."""

    index: Mapping[NodeId, int]
    points: Floats
    radio: Radio

    def lengths(self, links: Sequence[Link]) -> Floats:
        """Each link's length, or NaN if an end has no position."""
        pairs = [(self.index[link.source], self.index[link.target]) for link in links]
        return lengths(self.points, np.array(pairs, np.int32).reshape(-1, 2))


def without(
    links: Sequence[Link], unfit: Callable[[Link], bool], reason: str, notes: list[str]
) -> list[Link]:
    """The links that are not unfit. The note counts the rows of the others."""
    kept, rows = [], set()
    for link in links:
        if unfit(link):
            rows.add((id(link.table), link.row))
        else:
            kept.append(link)
    notes += left_out_note(reason, len(rows), "link")
    return kept


def merged(links: Sequence[Link], notes: list[str]) -> list[Link]:
    """One link for each pair and medium. Of a repeated link's rates, the lowest that is given counts."""

    def order(link: Link) -> tuple[bool, float]:
        return link.rate is None, link.delivery * (1 if link.rate is None else link.rate)

    lowest: dict[tuple[object, ...], Link] = {}
    repeats = set()
    for link in links:
        key = link.source, link.target, link.wired, link.channel
        if key in lowest:
            repeats.add((id(link.table), link.row))
            link = min(lowest[key], link, key=order)
        lowest[key] = link
    for link in lowest.values():
        if link.channel is not None and (blank := lowest.get((link.source, link.target, False, None))):
            raise _refusal(
                blank, f"has no channel, but is also listed on channel {link.channel}; give it one"
            )
    if repeats:
        notes.append(
            f"Merged with an earlier listing, at the lowest rate given: {counted(len(repeats), 'link')}."
        )
    return list(lowest.values())


def with_wired_rates(links: Sequence[Link], options: NetworkOptions, notes: list[str]) -> list[Link]:
    """The links, in which every cable has a rate."""
    if options.ignore_wired:
        return without(links, lambda link: link.wired, "wired (--ignore-wired)", notes)

    def unrated(link: Link) -> bool:
        return link.wired and link.rate is None

    if options.wired_rate is None:
        for link in filter(unrated, links):
            if link.table.is_instance and link.table.records.named("wired"):
                raise _refusal(link, "is wired, and needs a capacity")
        return without(links, unrated, "a cable or tunnel with no rate (--wired-rate gives one)", notes)
    count = counted(sum(map(unrated, links)), "directed wired link")
    notes.append(f"The --wired-rate of {options.wired_rate:g} Mbit/s is that of {count} with no rate.")
    return [link._replace(rate=options.wired_rate) if unrated(link) else link for link in links]


def with_positions(links: list[Link], site: Site, notes: list[str]) -> list[Link]:
    """The links whose interference can be worked out, which under two of the rules takes positions."""
    if site.radio.interference == "hops":
        return links
    unplaced = set(compress(site.index, np.isnan(site.points[:, 0])))

    def lacks_position(link: Link) -> bool:
        return not link.wired and (link.source in unplaced or link.target in unplaced)

    kept = without(links, lacks_position, "an end has no position", notes)
    if len(kept) < len(links):
        notes.append("To keep such links, use --interference hops, which needs rates and no positions.")
    return kept


def by_length(
    links: list[Link], site: Site, options: NetworkOptions, notes: list[str]
) -> tuple[list[Link], list[Link]]:
    """The links that stay, and the radio links beyond the reach if the user leaves those out."""
    spans = np.where([link.wired for link in links], 0, site.lengths(links))
    long = spans > site.radio.reach
    count = int(long.sum())
    if options.drop_long_links:
        notes += left_out_note("longer than the reach", count, "directed link")
        return list(compress(links, ~long)), list(compress(links, long))
    if count and site.radio.interference != "hops":
        notes.append(
            "Beyond the reach, so sent with just enough power, which jams further: "
            f"{counted(count, 'directed link')}, of up to {spans[long].max():.6g} m."
        )
    return links, []


def rated_edges(links: Sequence[Link], site: Site, options: NetworkOptions, notes: list[str]) -> list[Edge]:
    """The edges, each with its rate times its delivery ratio, or None where the radio model decides."""
    spans = site.lengths(links)
    unrated = [k for k, link in enumerate(links) if link.rate is None]
    given = None if options.rate is None or options.rate == "model" else float(options.rate)
    if given is not None and not all(link.wired for link in links):
        count = counted(len(unrated), "directed radio link")
        notes.append(f"The --rate of {given:g} Mbit/s is that of {count} with no rate.")
    elif unrated:
        _require_modelled_rates(links, unrated, spans, options)
        notes.append(f"Rates are {_model_name(site.radio)}, for {counted(len(unrated), 'directed link')}.")
    modelled = site.radio.capacity(spans).tolist()
    edges = []
    for link, model in zip(links, modelled, strict=True):
        rate = given if link.rate is None else link.rate
        if link.delivery < 1:
            rate = (model if rate is None else rate) * link.delivery
        edges.append(Edge(link.source, link.target, rate, link.wired, link.channel))
    silent = sum(
        (model if edge.capacity is None else edge.capacity) == 0
        for edge, model in zip(edges, modelled, strict=True)
    )
    notes += left_out_note("having a rate of 0", silent, "directed link")
    if site.radio.interference == "sinr" and any(e.capacity is not None and not e.wired for e in edges):
        notes.append("Under the rule sinr, a link's own rate only caps the one that its SINR allows.")
    return edges


def edges_within_reach(
    nodes: Sequence[NodeId], points: Floats, radio: Radio, options: NetworkOptions, notes: list[str]
) -> list[Edge]:
    """The edges to list where no radio link is: all pairs within reach under --rate, and otherwise none."""
    linked = "No radio link is listed, so all pairs within reach are linked"
    if options.rate is None or options.rate == "model":
        notes.append(f"{linked}, at rates {_model_name(radio)}.")
        return []
    notes.append(f"{linked}, at the --rate of {options.rate:g} Mbit/s.")
    pairs = pairs_within(points, radio.reach, MOST_LINKS, "links", "--comm-range")
    return [Edge(nodes[source], nodes[target], float(options.rate)) for source, target in pairs.tolist()]


def _model_name(radio: Radio) -> str:
    """Where the rate of a link comes from if it states none."""
    if radio.rates:
        return "from the table of rates"
    return f"from Shannon's formula at {radio.bandwidth_mhz:g} MHz"


def _require_modelled_rates(
    links: Sequence[Link], unrated: Sequence[int], spans: Floats, options: NetworkOptions
) -> None:
    """The radio model needs a length. Beside measured rates it has to be asked for, as it is far higher."""
    for link in (links[k] for k in unrated if np.isnan(spans[k])):
        raise _refusal(link, "has no rate, and no positions to work one out from; give it one, or use --rate")
    measured = any(link.rate and not link.wired for link in links)
    if measured and options.rate is None:
        for link in (links[k] for k in unrated if not links[k].table.is_instance):
            raise _refusal(
                link,
                "has no rate, though others do. Fill it in, or say what such links have with --rate MBPS, or "
                "with --rate model for the radio model's",
            )


def _refusal(link: Link, remark: str) -> InputError:
    """The error that names a link's file and row."""
    where = link.table.records.where(link.row)
    subject = where if "->" in where else f"{where}: the link {link.source} -> {link.target}"
    try:
        with link.table.blamed():
            raise InputError(f"{subject} {remark}.")
    except InputError as error:
        return error

"""From the edges of a network to its links: one for each channel, and under SINR for each rate."""

from typing import NamedTuple

import numpy as np

from suite.instances import limits
from suite.instances.arrays import Bools, Floats, Ints
from suite.instances.rules.geometry import lengths, pairs_within
from suite.instances.rules.radio import Radio

ANY_CHANNEL = WIRED = -1
"""In place of a channel: of an edge that works on each, and of a link that uses none."""


class Edges(NamedTuple):
    """Listed edges, ordered by source, target and channel, with the wired one of a pair first."""

    ends: Ints
    capacities: Floats
    """NaN where none was given."""
    wired: Bools
    channels: Ints
    """Places in the radio's `channel_labels`, or ANY_CHANNEL."""


class Links(NamedTuple):
    """What `Instance` holds of its links."""

    ends: Ints
    capacities: Floats
    channels: Ints
    thresholds: Floats


def links_of(positions: Floats, radio: Radio, listed: Edges) -> Links:
    """The links that carry anything, ordered by source, target, channel and rate."""
    edges = listed if not listed.wired.all() else _with_pairs_within_reach(positions, radio, listed)
    edge, capacities, thresholds = _rates(radio, edges, lengths(positions, edges.ends))

    on_each = (edges.channels == ANY_CHANNEL) & ~edges.wired
    copies = np.where(on_each[edge], len(radio.channel_labels), 1)
    what = "links, counting each channel and rate"
    limits.require_at_most(int(copies.sum()), limits.MOST_LINKS, what, "use fewer, or lower --comm-range")
    copy = np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)
    edge, capacities, thresholds = (np.repeat(array, copies) for array in (edge, capacities, thresholds))
    ends, channels = edges.ends[edge], np.where(on_each[edge], copy, edges.channels[edge]).astype(np.int32)

    order = np.lexsort((thresholds, channels, ends[:, 1], ends[:, 0]))
    return Links(ends[order], capacities[order], channels[order], thresholds[order])


def _with_pairs_within_reach(positions: Floats, radio: Radio, cables: Edges) -> Edges:
    pairs = pairs_within(positions, radio.reach, limits.MOST_LINKS, "links", "--comm-range")
    count = len(pairs)
    return Edges(
        np.concatenate([cables.ends, pairs]),
        np.append(cables.capacities, np.full(count, np.nan)),
        np.append(cables.wired, np.zeros(count, bool)),
        np.append(cables.channels, np.full(count, ANY_CHANNEL, np.int32)),
    )


def _rates(radio: Radio, edges: Edges, spans: Floats) -> tuple[np.ndarray, Floats, Floats]:
    """Each positive rate at which an edge can work: the edge, the rate, and the SINR that it then needs."""
    if radio.interference != "sinr":
        rates = np.where(np.isnan(edges.capacities), radio.capacity(spans), edges.capacities)
        (edge,) = np.nonzero(rates > 0)
        return edge, rates[edge], np.zeros(len(edge))
    thresholds, steps = radio.rate_steps()
    table = np.fmin(steps, edges.capacities[:, None])
    offered = radio.meets(spans) & (np.diff(table, axis=1, prepend=0) > 0) & ~edges.wired[:, None]
    table[edges.wired, 0] = edges.capacities[edges.wired]
    offered[edges.wired, 0] = edges.capacities[edges.wired] > 0
    edge, step = np.nonzero(offered)
    return edge, table[edge, step], np.where(edges.wired[edge], 0.0, thresholds[step])

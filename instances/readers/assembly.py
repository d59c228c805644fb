"""Makes an instance of a network as it was read and of the user's options."""

from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from suite.instances.arrays import Ints
from suite.instances.build import require_distinct, with_demands, without_demands
from suite.instances.errors import InputError, counted
from suite.instances.instance import Instance
from suite.instances.readers.demands import chosen_demands
from suite.instances.readers.links import read_links, settled
from suite.instances.readers.network import Imported, Network, unread_note
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.positions import local_positions
from suite.instances.rules.geometry import lengths
from suite.instances.rules.links import Edges
from suite.instances.rules.radio import Radio
from suite.instances.storage import reading


def assemble(network: Network, options: NetworkOptions, strict: bool = False) -> Imported:
    """The instance, with notes. `strict` is for callers who show no notes: every node needs a position."""
    require_distinct([str(node) for node in network.nodes])  # 7 and "7" are one id on a command line
    named = {str(node): node for node in network.nodes}
    radio = Radio.of(**{**network.radio, **options.radio})
    notes: list[str] = []
    points = local_positions(network, options, notes)
    notes += [*unread_note(network.attributes.unread(), "nodes"), *network.notes]
    placed = ~np.isnan(points[:, 0])
    nodes = list(compress(network.nodes, placed))
    if missing := len(placed) - len(nodes):
        if strict or network.is_instance:
            raise InputError(
                f"Node {network.nodes[int(placed.argmin())]!r} has no position; give it x and y."
            )
        notes.append(f"Left out, as having no position: {counted(missing, 'node')}.")

    links, both_ways = None if options.ignore_links else network.links, network.both_ways
    if options.links_file is not None:
        with reading(options.links_file):
            links, both_ways = read_links(Path(options.links_file), options.link_direction, notes)
    if links is not None:
        links = settled(links, both_ways, named, set(nodes), notes)
    instance = without_demands(network.name, nodes, points[placed], radio, links)
    dropped = None
    if options.drop_long_links:
        instance, dropped = _within_reach(instance, notes)
    if links is not None and not (links and len(instance.links)):
        raise InputError(
            "None of the listed links is left as a radio link between two placed nodes"
            + f" within the reach of {radio.reach:.6g} m; raise --comm-range" * (dropped is not None)
            + ". To link every pair within reach instead, use --ignore-links."
        )
    if radio.interference_range_m < radio.comm_range_m:
        notes.append("The interference range is below the communication range (see --interference-range).")
    demands = chosen_demands(instance, network.demands, named, options, notes)
    pairs = [(nodes[source], nodes[target]) for source, target in demands]
    return Imported(with_demands(instance, pairs, dropped), tuple(notes))


def _within_reach(instance: Instance, notes: list[str]) -> tuple[Instance, Ints | None]:
    """The instance without its links beyond the reach, and those links."""
    short = lengths(instance.positions, instance.links) <= instance.radio.reach
    if short.all():
        return instance, None
    notes.append(f"Left out, as longer than the reach: {counted(int((~short).sum()), 'directed link')}.")
    within = lengths(instance.positions, instance.edges.ends) <= instance.radio.reach
    links = {
        name: getattr(instance, name)[short] for name in ("links", "capacities", "channels", "thresholds")
    }
    kept = replace(instance, edges=Edges(*(array[within] for array in instance.edges)), **links)
    return kept, instance.links[~short]

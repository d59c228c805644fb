"""The parts of a proof to and from JSON, where they refer to the rows of one table of links."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from suite.instances.arrays import Indices, Ints
from suite.instances.description import NodeId
from suite.instances.errors import InvalidSolution
from suite.instances.files.documents import CliquePart, Proof
from suite.instances.instance import Instance
from suite.instances.proofs.parts import Cliques, Part, Region, first_copies
from suite.instances.ragged import Ragged


def parts_document(instance: Instance, parts: Sequence[Part]) -> dict[str, Any]:
    """The keys `links` and `parts` of a proof. Cables and cliques of no weight are left out."""
    cliques = [
        (part.links.row(k), float(part.weights[k]))
        for part in parts
        if isinstance(part, Cliques)
        for k in np.flatnonzero(part.weights).tolist()
    ]
    regions = [part for part in parts if isinstance(part, Region)]
    named = np.zeros(len(instance.links), bool)
    for links in [links for links, _ in cliques] + [region.links for region in regions]:
        named[links] = True
    named &= ~instance.wired
    row_of = np.cumsum(named) - 1

    entries: list[dict[str, Any]] = []
    for links, weight in cliques:
        if len(rows := np.sort(row_of[links[named[links]]])):
            entries.append({"clique": _steps(rows), "weight": weight})
    for region in regions:
        places = np.argsort(region.links)
        places = places[named[region.links[places]]]
        entries.append(
            {
                "region": _steps(row_of[region.links[places]]),
                "weights": region.weights[places].tolist(),
                "bound": float(region.bound),
                "order": row_of[region.order[named[region.order]]].tolist(),
            }
        )
    return {"links": _names(instance, np.flatnonzero(named)), "parts": entries} if entries else {}


def parts_from_document(proof: Proof, instance: Instance) -> tuple[Part, ...]:
    """The parts, not yet checked; InvalidSolution if they name a link that the instance lacks."""
    if not proof.parts:
        return ()
    radio_links = np.flatnonzero(~instance.wired)
    # Reversed, so that of the copies of a link, which have one name, the first one stays.
    known = dict(zip(_names(instance, radio_links)[::-1], radio_links[::-1].tolist(), strict=True))
    for name in proof.links:
        if name not in known:
            raise InvalidSolution(
                f"The proof names {list(name)}, which is not a radio link of this instance."
            )
    table = np.array([known[name] for name in proof.links], np.int32)

    def links_at(rows: Indices) -> Ints:
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(table):
            raise InvalidSolution("A part of the proof names a row that its table of links does not have.")
        return table[rows]

    cliques, weights, regions = [], [], []
    for part in proof.parts:
        if isinstance(part, CliquePart):
            cliques.append(links_at(np.cumsum(part.clique, dtype=np.int64)))
            weights.append(part.weight)
        else:
            links, order = links_at(np.cumsum(part.region, dtype=np.int64)), np.array(part.order, np.int64)
            regions.append(Region(links, np.array(part.weights), part.bound, links_at(order)))
    return Cliques(Ragged.of(cliques), np.array(weights)), *regions


def _steps(rows: Indices) -> list[int]:
    """Rising numbers as the steps between them, which take a third of the digits."""
    return np.diff(rows, prepend=0).tolist()


def _names(instance: Instance, links: Indices) -> list[tuple[NodeId | float, ...]]:
    """Source and target, then the channel unless all channels are alike, and then under SINR the rate."""
    labels = instance.radio.channel_labels
    columns: list[list] = [[instance.nodes[node] for node in end] for end in instance.links[links].T.tolist()]
    if first_copies(instance)[1] < len(labels):
        columns.append([labels[channel] for channel in instance.channels[links].tolist()])
    if instance.radio.interference == "sinr":
        columns.append(instance.capacities[links].tolist())
    return list(zip(*columns, strict=True))

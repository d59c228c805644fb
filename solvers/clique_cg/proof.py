"""Turns link prices into a proven bound, by bounding the heaviest set."""

from dataclasses import dataclass, field
from math import inf

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.proofs.parts import Part, Region
from suite.instances.ragged import Ragged
from suite.solvers.clique_cg.radio_prices import radio_prices
from suite.solvers.routes import Routes
from suite.solvers.search.branching import search_by_branching
from suite.solvers.search.diagram import Diagram
from suite.solvers.search.diagram_search import search_diagram
from suite.solvers.toolkit.channels import Channels


@dataclass(frozen=True, order=True)
class Proof:
    """An upper bound on the optimum, infinite if none was found, and the link prices that prove it."""

    bound: float
    duals: Floats = field(compare=False)
    parts: tuple[Part, ...] = field(default=(), compare=False)
    """What the verifier needs to bound the heaviest set. Like the duals, they are for `channels.network`."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """A proof, what it cost, and what was found on the way."""

    proof: Proof
    effort: int
    heavy_sets: Ragged
    """Sets of the instance."""
    diagram: Diagram | None
    """A source of further heavy sets, if only pairs conflict."""


def lowered(routes: Routes, prices: Floats) -> Floats:
    """The prices, lowered as far as the demands' distances allow. They then prove at least as much."""
    return routes.lowered(prices, routes.distances(prices))


def region_of(weights: Floats, bound: float, diagram: Diagram | None = None) -> Region:
    """The part of a proof for a search that bounded the heaviest set under these weights, one per link."""
    links = np.flatnonzero(weights > 0).astype(np.int32)
    return Region(links, weights[links], bound, links[:0] if diagram is None else diagram.links)


def prove(
    channels: Channels,
    routes: Routes,
    prices: Floats,
    sets: Ragged,
    tolerance: float,
    effort: int,
    deadline: float = inf,
) -> Attempt:
    """What prices on the links of `channels.network` prove. `sets` are heavy ones that are known.

    Radios are charged for and then taken to be ample (a Lagrangian relaxation), which leaves a search on
    one channel. Under SINR that search may overstate the weight by the share `tolerance`, and
    ends at the deadline.
    """
    network, duals = channels.network, lowered(routes, prices)
    weights = np.where(network.wired, 0.0, duals * network.capacities)
    radios, worth_of_radios = radio_prices(channels, weights, sets)
    charges = radios.links.spread(radios.weights, len(weights))
    parts: list[Part] = [radios]
    weights, one_channel, spent, found, diagram = np.maximum(weights - charges, 0), 0.0, 0, [], None
    if network.radio.interference == "sinr":
        for channel in np.unique(network.channels[weights > 0]):
            own = np.where(network.channels == channel, weights, 0.0)
            searched = search_by_branching(network.conflicts, own, tolerance, effort - spent, deadline)
            one_channel, spent = one_channel + searched.weight_bound, spent + searched.effort
            found.append(channels.copies(searched.links)[:: channels.count])
            parts.append(region_of(own, searched.weight_bound))
            if one_channel == inf:
                break
    else:
        by_diagram = search_diagram(network.conflicts, weights, effort)
        one_channel, spent = by_diagram.weight_bound, by_diagram.effort
        parts.append(region_of(weights, one_channel, by_diagram.diagram))
        if channels.count == 1 and not channels.instance.conflicts.budgets.bind:
            diagram = by_diagram.diagram
    cables = float(duals[network.wired] @ network.capacities[network.wired])
    bound = routes.bound(duals, channels.count * one_channel + worth_of_radios + cables)
    return Attempt(Proof(bound, duals, tuple(parts)), spent, Ragged.of(found), diagram)

"""Prices for the nodes' radios, at which a bound that ignores the radios is as low as can be."""

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.proofs.parts import Cliques
from suite.instances.ragged import Ragged
from suite.solvers.engine.lp import GrowingLP
from suite.solvers.search.local import heavy_set
from suite.solvers.toolkit.channels import Channels

_ROUNDS, _KNOWN_SETS = 60, 300


def radio_prices(channels: Channels, weights: Floats, known: Ragged) -> tuple[Cliques, float]:
    """The links at each node with the price of a radio there, and what all radios together are worth.

    Any prices give a valid bound. These are the duals of an LP that mixes one-channel sets into the
    heaviest load that the channels and the radios allow on average. It starts from the `known` sets.
    """
    at_nodes, radios = channels.scarce_radios()
    if not len(radios) or not weights.any():
        return Cliques(at_nodes, np.zeros(len(radios))), 0.0
    scale, lp, rng = weights.max(), GrowingLP(), np.random.default_rng(0)
    rows_of_link = Ragged.grouped(at_nodes.members, at_nodes.owners() + 1, len(weights))
    lp.add_rows(-np.inf, np.append(channels.count, radios), np.zeros(len(radios) + 1), [], [])

    def add(links: np.ndarray) -> None:
        rows, counts = np.unique(np.append(0, rows_of_link.taken(links).members), return_counts=True)
        lp.add_columns(-weights[links].sum() / scale, [0], rows, counts)

    for links in known.rows()[-max(_KNOWN_SETS // channels.count, 1) :]:
        on_channel = channels.instance.channels[links] if channels.count > 1 else np.zeros(len(links))
        for channel in np.unique(on_channel):
            add(channels.original[links[on_channel == channel]])

    prices, best, least, time_price = np.zeros(len(radios)), np.zeros(len(radios)), np.inf, 0.0
    for _ in range(_ROUNDS):
        net = weights - at_nodes.spread(prices, len(weights))
        links = heavy_set(channels.network.conflicts, net, rng, kicks=int(np.count_nonzero(net > 0)))
        if (estimate := float(channels.count * net[links].sum() + prices @ radios)) < least:
            best, least = prices, estimate
        if net[links].sum() <= time_price * (1 + 1e-4):
            break
        add(links)
        lp.solve()
        duals = np.maximum(-lp.duals(), 0) * scale
        time_price, prices = duals[0], duals[1:]
    return Cliques(at_nodes, best), float(best @ radios)

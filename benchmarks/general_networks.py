"""The benchmark networks under the general model."""

import numpy as np

from suite.instances import Demand, Instance, Radio, build_instance

from .networks import network


def to_gateways(nodes: int, gateways: int, number: int = 0) -> Instance:
    """Every node sends to any of some random gateways. With several of them, the loads are log-normal."""
    base, rng = network("random", nodes, number=number), np.random.default_rng(number)
    chosen = tuple(base.nodes[k] for k in rng.choice(nodes, gateways, replace=False))
    loads = rng.lognormal(size=nodes) if gateways > 1 else np.ones(nodes)
    demands = [
        Demand(node, chosen, load) for node, load in zip(base.nodes, loads, strict=True) if node not in chosen
    ]
    return build_instance(base.name, base.nodes, base.positions, demands)


def with_radio(base: Instance, radio: Radio) -> Instance:
    """The same nodes and demands with other radio settings."""
    return build_instance(base.name, base.nodes, base.positions, base.listed_demands(), radio)

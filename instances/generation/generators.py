"""Generates an instance from a recipe and a seed, bit for bit the same everywhere."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from suite.instances.build import build_instance
from suite.instances.draws import Draws
from suite.instances.errors import InputError
from suite.instances.generation.layouts import grid_layout, office_layout, random_layout, within
from suite.instances.generation.recipe import Recipe
from suite.instances.instance import Instance
from suite.instances.rules.radio import Radio

_FEWEST_HOPS = 3
_MOST_LAYOUTS = 50


def generate(recipe: Recipe, seed: int, name: str | None = None) -> Instance:
    """The instance of this recipe and seed."""
    ranges = {"comm_range_m": 12.0} if recipe.family == "office" else {}
    radio = Radio.of(power_mw=recipe.power_mw, **ranges)
    connected_at, hops_at = (
        int(replace(radio, power_mw=power).reach * 1000)
        for power in recipe.power_range_mw or (recipe.power_mw, recipe.power_mw)
    )
    draws = Draws(f"{recipe.family}/{recipe.nodes}/{seed}")
    for _ in range(_MOST_LAYOUTS):
        if recipe.family == "random":
            points = random_layout(recipe.nodes, connected_at, draws)
        elif recipe.family == "office":
            points = office_layout(connected_at, draws)
        else:
            points = grid_layout(recipe.nodes)
        if demands := _far_pairs(within(points, hops_at), recipe.demands, draws):
            ids = [f"n{k}" for k in range(recipe.nodes)]
            name = name or f"{recipe.family}-{recipe.nodes}-s{seed}"
            return build_instance(name, ids, points / 1000, [(ids[a], ids[b]) for a, b in demands], radio)
    raise InputError(
        f"A {recipe.family} network of {recipe.nodes} nodes at {recipe.power_mw:g} mW does not have "
        f"{recipe.demands} connected pairs of nodes {_FEWEST_HOPS} hops apart; change the size or power."
    )


def _far_pairs(graph: csr_array, count: int, draws: Draws) -> list[tuple[int, int]] | None:
    """Distinct demands, uniform among the pairs far enough apart; None if there are too few."""
    size = graph.shape[0]
    if count > size * size or graph.nnz < size:
        return None
    pairs: set[tuple[int, int]] = set()
    for _ in range(100 * count):
        source, target = draws.below(size), draws.below(size)
        if np.isinf(dijkstra(graph, indices=source, limit=_FEWEST_HOPS - 1)[target]):
            pairs.add((source, target))
        if len(pairs) == count:
            return sorted(pairs)  # so that the same demands in another order are not another instance
    return None

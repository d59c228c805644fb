"""Generates an instance from a recipe and a seed, bit for bit the same everywhere."""

from dataclasses import replace

from suite.instances.build import build_instance
from suite.instances.description import Demand
from suite.instances.draws import Draws
from suite.instances.errors import InputError
from suite.instances.generation.layouts import Millimetres, grid_layout, office_layout, random_layout, within
from suite.instances.generation.recipe import RADIO_SETTINGS, Recipe
from suite.instances.generation.traffic import FEWEST_HOPS, far_pairs, to_gateways
from suite.instances.instance import Instance
from suite.instances.rules.radio import Radio

_MOST_LAYOUTS = 50


def generate(recipe: Recipe, seed: int, name: str | None = None) -> Instance:
    """The instance of this recipe and seed."""
    radio = _radio(recipe)
    connected_at, hops_at = (
        int(replace(radio, power_mw=power).reach * 1000)
        for power in recipe.power_range_mw or (recipe.power_mw, recipe.power_mw)
    )
    ids = [f"n{k}" for k in range(recipe.nodes)]
    draws = Draws(f"{recipe.family}/{recipe.nodes}/{seed}")
    for _ in range(_MOST_LAYOUTS):
        points = _layout(recipe, connected_at, draws)
        if demands := _demands(recipe, ids, points, hops_at, draws):
            name = name or f"{recipe.family}-{recipe.nodes}-s{seed}"
            return build_instance(name, ids, points / 1000, demands, radio)
    remedy = "size, degree or power" if recipe.degree else "size or power"
    raise InputError(
        f"A {recipe.family} network of {recipe.nodes} nodes at {recipe.power_mw:g} mW does not have "
        f"{recipe.demands} connected pairs of nodes {FEWEST_HOPS} hops apart; change the {remedy}."
    )


def _radio(recipe: Recipe) -> Radio:
    settings = {name: getattr(recipe, name) for name in ("power_mw", *RADIO_SETTINGS)}
    if recipe.family == "office":
        settings["comm_range_m"] = 12.0
    return Radio.of(**settings)


def _layout(recipe: Recipe, reach: int, draws: Draws) -> Millimetres:
    if recipe.family == "random":
        return random_layout(recipe.nodes, reach, draws, recipe.degree)
    if recipe.family == "office":
        return office_layout(reach, draws)
    return grid_layout(recipe.nodes)


def _demands(
    recipe: Recipe, ids: list[str], points: Millimetres, reach: int, draws: Draws
) -> list[Demand] | None:
    graph = within(points, reach)
    if recipe.gateways:
        if not graph.nnz:  # Only a grid can come apart, and then it has no link at all.
            raise InputError(f"At {recipe.power_mw:g} mW no node reaches another; raise the power.")
        return to_gateways(ids, recipe.gateways, recipe.equal_loads, draws)
    return far_pairs(ids, graph, recipe.demands, draws)

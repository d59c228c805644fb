"""Builds the manifests of the splits and sweeps: `python -m suite.manifests [NAME ...]`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from suite.instances import InputError, Instance, Recipe, Reference, generate
from suite.instances.errors import unknown
from suite.instances.generation.manifest import FOLDER, HIGHEST_START, Entry, Manifest
from suite.instances.generation.splits import SPLIT_RECIPES, SPLIT_SIZE
from suite.instances.storage import write_atomically
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.engine.loop import Engine

VERSION = 1
_LEVEL_SIZE = 10
_POWERS_MW = (0.5, 1.0, 2.0, 4.0)
_SECONDS = 3600.0


@dataclass(frozen=True)
class Plan:
    """A manifest has the first `size` kept seeds of each recipe."""

    summary: str
    recipes: Sequence[Recipe]
    size: int = SPLIT_SIZE
    sweep: str | None = None


_FAMILIES = {"random": "nodes at random places", "grid": "nodes on a grid", "office": "nodes in office rooms"}
PLANS = {
    name: Plan(f"{recipe.nodes} {_FAMILIES[recipe.family]}", [recipe])
    for name, recipe in SPLIT_RECIPES.items()
} | {
    "size-sweep": Plan(
        "Random networks of 15 to 400 nodes",
        [Recipe("random", nodes) for nodes in (15, 25, 50, 100, 200, 400)],
        _LEVEL_SIZE,
        "nodes",
    ),
    "power-sweep": Plan(
        "The same random 50-node networks at 0.5 to 4 mW",
        [Recipe("random", 50, power_range_mw=(0.5, 1.0))],
        _LEVEL_SIZE,
        "power_mw",
    ),
}


def build_manifest(name: str) -> Manifest:
    """Generates and solves the instances of a split or sweep. Nothing in it depends on the clock."""
    if name not in PLANS:
        raise unknown("split", name, PLANS)
    plan, entries, tried = PLANS[name], [], 0
    first_seed = 10**12 + 10**6 * list(PLANS).index(name)  # below the streams' seeds
    for recipe in plan.recipes:
        prefix = f"{name}-{recipe.nodes}" if plan.sweep == "nodes" else name
        for number, (seed, instance, reference) in zip(
            range(plan.size), _kept(recipe, first_seed), strict=False
        ):
            entries.append(Entry(f"{prefix}-{number:02}", recipe, seed, instance.content_hash, reference))
        tried += entries[-1].seed - first_seed + 1
    share_kept = round(len(entries) / tried, 4)
    if plan.sweep == "power_mw":
        entries = [_at_power(entry, power) for power in _POWERS_MW for entry in entries]
    return Manifest(name, VERSION, plan.summary, plan.sweep, share_kept, tuple(entries))


def _kept(recipe: Recipe, first_seed: int) -> Iterator[tuple[int, Instance, Reference]]:
    seen = set()
    for seed in count(first_seed):
        instance = generate(recipe, seed)
        start = Engine(instance).state.objective
        if instance.content_hash in seen or start >= HIGHEST_START * _reference(instance, 0.05).upper_bound:
            continue
        seen.add(instance.content_hash)
        reference = _reference(instance)
        if start < HIGHEST_START * reference.objective:
            yield seed, instance, reference


def _at_power(entry: Entry, power_mw: float) -> Entry:
    recipe = replace(entry.recipe, power_mw=power_mw)
    instance = generate(recipe, entry.seed)
    return Entry(
        f"{entry.name}-{power_mw:g}mw", recipe, entry.seed, instance.content_hash, _reference(instance)
    )


def proven_gap(nodes: int) -> float:
    """How far above its reference the optimum of a split's instance can be."""
    return 1e-7 if nodes <= 50 else 0.005 if nodes <= 200 else 0.02


def _reference(instance: Instance, gap: float | None = None) -> Reference:
    gap = gap or proven_gap(len(instance.nodes))
    solution = best_solution(instance, gap, _SECONDS)
    if solution.upper_bound is None or solution.upper_bound > solution.objective * (1 + gap):
        raise RuntimeError(f"{instance.name} was not proven to {gap:g} in {_SECONDS:g} s.")
    return Reference(solution.objective, solution.upper_bound)


def write_manifests(names: Sequence[str], folder: Path = FOLDER) -> None:
    """Builds these manifests, or all, into the package."""
    for name in names or PLANS:
        manifest = build_manifest(name)
        write_atomically(folder / f"{manifest.label}.json", manifest.to_json())
        print(f"{manifest.label}: {len(manifest.entries)} instances, {manifest.share_kept:.0%} of seeds kept")


if __name__ == "__main__":
    try:
        write_manifests(sys.argv[1:])
    except InputError as error:
        sys.exit(f"Error: {error}")

"""Writes generated instances as files."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from suite.instances import Case, InputError, NetworkOptions, Recipe, generate, load_split, write_instance
from suite.instances.files.instance_files import instance_document
from suite.instances.generation.recipe import OFFICE_NODES
from suite.instances.readers.rate_tables import rate_table


def export_split(name: str, out: str | Path, limit: int | None = None) -> list[Path]:
    """Writes a split, sweep or stream into a folder, with the references that it has."""
    return _export(load_split(name, limit), Path(out))


def export_family(
    family: str,
    out: str | Path,
    *,
    nodes: int | None = None,
    demands: int = 3,
    power_mw: float = 1.0,
    seed: int = 0,
    count: int = 1,
    **settings: Any,
) -> list[Path]:
    """Writes `count` new networks into a folder, from consecutive seeds.

    `settings` are further fields of `Recipe`. `rates` may also be a standard's name or a file.
    """
    if nodes is None:
        nodes = OFFICE_NODES if family == "office" else 50
    if isinstance(settings.get("rates"), str | Path):
        settings["rates"] = rate_table(NetworkOptions(radio={"rates": settings["rates"]}), notes=[])
    recipe = Recipe(family, nodes, demands, power_mw, **settings)
    cases = [Case(generate(recipe, k, f"{_name(recipe)}-s{k}"), family) for k in range(seed, seed + count)]
    return _export(cases, Path(out))


def _name(recipe: Recipe) -> str:
    """Names the settings, so that networks of several kinds can share a folder."""
    channels = len(recipe.channels) if isinstance(recipe.channels, tuple) else recipe.channels
    parts = [
        (f"{recipe.family}-{recipe.nodes}", True),
        (f"g{recipe.gateways}" if recipe.gateways else f"d{recipe.demands}", True),
        ("equal", recipe.equal_loads),
        (f"{recipe.power_mw:g}mw", True),
        (f"degree{recipe.degree or 0:g}", recipe.degree is not None),
        (f"c{channels}-r{recipe.radios}", (channels, recipe.radios) != (1, 1)),
        (f"hops{recipe.interference_hops}", recipe.interference == "hops"),
        ("sinr", recipe.interference == "sinr"),
        ("acks", recipe.acks),
        (f"rates{len(recipe.rates or ())}", recipe.rates is not None),
    ]
    return "-".join(part for part, applies in parts if applies)


def _export(cases: Iterable[Case], folder: Path) -> list[Path]:
    files = {folder / f"{case.instance.name}.json": case for case in cases}
    for path, case in files.items():
        content = json.dumps(instance_document(case.instance, case.reference)).encode()
        if path.exists() and path.read_bytes().strip() != content:
            raise InputError(f"{path} exists with other contents; move it, or choose another --out.")
    for path, case in files.items():
        write_instance(path, case.instance, case.reference)
    return list(files)

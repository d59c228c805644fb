"""Writes generated instances as files."""

import json
from collections.abc import Iterable
from pathlib import Path

from suite.instances import Case, InputError, Recipe, generate, load_split, write_instance
from suite.instances.files.instance_files import instance_document
from suite.instances.generation.recipe import OFFICE_NODES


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
) -> list[Path]:
    """Writes `count` new networks into a folder, from consecutive seeds."""
    if nodes is None:
        nodes = OFFICE_NODES if family == "office" else 50
    recipe = Recipe(family, nodes, demands, power_mw)
    name = f"{family}-{nodes}-d{demands}-{power_mw:g}mw"
    cases = [Case(generate(recipe, k, f"{name}-s{k}"), family) for k in range(seed, seed + count)]
    return _export(cases, Path(out))


def _export(cases: Iterable[Case], folder: Path) -> list[Path]:
    files = {folder / f"{case.instance.name}.json": case for case in cases}
    for path, case in files.items():
        content = json.dumps(instance_document(case.instance, case.reference)).encode()
        if path.exists() and path.read_bytes().strip() != content:
            raise InputError(f"{path} exists with other contents; move it, or choose another --out.")
    for path, case in files.items():
        write_instance(path, case.instance, case.reference)
    return list(files)

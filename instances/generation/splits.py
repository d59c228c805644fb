"""Splits, sweeps and the endless training and validation streams, by name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import TYPE_CHECKING

from suite.instances.errors import InputError, unknown
from suite.instances.generation.manifest import Entry, Manifest, manifests
from suite.instances.generation.recipe import OFFICE_NODES, Recipe
from suite.instances.solution import Reference
lazy from suite.instances.generation.generators import generate

if TYPE_CHECKING:  # A dataclass's fields would set off a lazy import.
    from suite.instances.instance import Instance

PAPER_SPLITS = {
    f"{family}-{size}": Recipe(family, nodes)
    for family in ("random", "grid")
    for size, nodes in (("small", 15), ("medium", 50), ("large", 200))
} | {"office": Recipe("office", OFFICE_NODES)}
"""The scenarios of the paper: one channel, the protocol rule and 3 demands."""

GENERAL_SPLITS = {
    "channels-medium": Recipe("random", 50, channels=3, radios=2),
    "channels-large": Recipe("random", 200, channels=3, radios=2),
    "sinr-medium": Recipe("random", 50, interference="sinr", rates=((5.0, 41.0),)),
    "sinr-large": Recipe("random", 200, interference="sinr", rates=((5.0, 41.0),)),
}
"""Networks with limits that are not pairwise."""

HARD_SPLITS = {
    "dense-large": Recipe("random", 500, 10, degree=30),
    "random-huge": Recipe("random", 2000, 30, degree=10),
    "grid-huge": Recipe("grid", 2000, 30),
    "gateway-huge": Recipe("random", 2000, degree=10, gateways=8),
}
"""For the open track. They are so large that a run on one may well take its whole budget."""

SPLIT_RECIPES = PAPER_SPLITS | GENERAL_SPLITS | HARD_SPLITS

SPLIT_SIZE = 20
_FIRST_SEED = {"train": 2 * 10**12, "val": 3 * 10**12}
FRESH = "-fresh"
"""What follows a split's name in that of instances which `suite run --fresh` drew in its place."""


@dataclass(frozen=True)
class Case:
    """An instance with what the harness knows of it, and solvers do not."""

    instance: Instance
    split: str
    reference: Reference | None = None
    level: tuple[str, float] | None = None
    """In a sweep, what is varied and its value here, such as `("nodes", 50)`."""


def load_split(name: str, limit: int | None = None) -> list[Case]:
    """The first `limit` cases of a split, of each level of a sweep, or of a stream (20 by default)."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")
    if name.rpartition("-")[2] in _FIRST_SEED:
        return [Case(instance, name) for instance in islice(stream(name), limit or SPLIT_SIZE)]
    manifest = find_manifest(name)
    levels: dict[Recipe, list[Entry]] = {}
    for entry in manifest.entries:
        levels.setdefault(entry.recipe, []).append(entry)
    return [case_of(manifest, entry) for entries in levels.values() for entry in entries[:limit]]


def base_name(split: str) -> str:
    """The name without its version, stream or draw: `office` for `office@1` and for `office-val`."""
    name = split.partition("@")[0]
    return name.removesuffix(FRESH) if is_fresh(split) else name.removesuffix("-train").removesuffix("-val")


def fresh_label(manifest: Manifest, draw: str) -> str:
    """Such as `office-fresh@1.3f2a9c`. Each draw is a version of its own, so no two are ever pooled."""
    return f"{manifest.name}{FRESH}@{manifest.version}.{draw}"


def is_fresh(split: str) -> bool:
    """Whether this is the label of a fresh draw."""
    return re.fullmatch(rf".+{FRESH}@\d+\.[0-9a-f]+", split) is not None


def find_manifest(name: str) -> Manifest:
    """The manifest of `NAME@VERSION`, or of the newest version of `NAME`."""
    known = {key: manifest for manifest in manifests() for key in (manifest.name, manifest.label)}
    if name not in known:
        raise unknown("split", name, [key for key in known if ("@" in key) == ("@" in name)])
    return known[name]


def stream(name: str) -> Iterator[Instance]:
    """The endless instances of `SPLIT-train` or `SPLIT-val`; `random-100-train` gives another size.

    No instance is in a split, or in both streams. Seeds cannot ensure that, since a small grid has few
    choices of demands, so the content decides.
    """
    base, _, purpose = name.rpartition("-")
    family, _, nodes = base.partition("-")
    if purpose not in _FIRST_SEED or not (base in SPLIT_RECIPES or nodes.isdecimal()):
        raise unknown("stream", name, [f"{split}-{end}" for split in SPLIT_RECIPES for end in _FIRST_SEED])
    return _stream(name, SPLIT_RECIPES.get(base) or Recipe(family, int(nodes)), purpose)


def _stream(name: str, recipe: Recipe, purpose: str) -> Iterator[Instance]:
    taken = {entry.content_hash for manifest in manifests() for entry in manifest.entries}
    for k in count():
        instance = generate(recipe, _FIRST_SEED[purpose] + k, f"{name}-{k}")
        if stream_of(instance) == purpose and instance.content_hash not in taken:
            yield instance


def stream_of(instance: Instance) -> str:
    """The only kind of stream that can have this instance."""
    return "val" if int(instance.content_hash, 16) % 4 == 0 else "train"


def case_of(manifest: Manifest, entry: Entry) -> Case:
    """Generates a manifest's entry, and checks it against its hash."""
    instance = generate(entry.recipe, entry.seed, entry.name)
    if instance.content_hash != entry.content_hash:
        raise RuntimeError(
            f"{entry.name} was generated differently here than in the manifest of {manifest.label}, so its "
            "results would not compare. Please report this with your numpy and scipy versions."
        )
    return Case(instance, manifest.label, entry.reference, manifest.level(entry))

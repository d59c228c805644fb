"""Builds the manifests of splits and sweeps, and tightens their references: `python -m suite.manifests`."""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

from suite.instances import InputError, Instance, Recipe, Reference, generate
from suite.instances.errors import unknown
from suite.instances.generation.manifest import FOLDER, HIGHEST_START, Entry, Manifest
from suite.instances.generation.splits import GENERAL_SPLITS, HARD_SPLITS, PAPER_SPLITS, SPLIT_SIZE, case_of
from suite.instances.storage import write_atomically
from suite.reference_searches import PATIENCE, Searches, tighter
from suite.solvers.engine.loop import Engine

VERSION = 1
RELEASED = frozenset(
    f"{name}@1" for name in (*PAPER_SPLITS, "size-sweep", "power-sweep", *GENERAL_SPLITS, *HARD_SPLITS)
)
"""The manifests that are never written again. A release adds its new ones."""
SECONDS = 60.0
"""The default length of the search for a reference that need not be proven."""
_SMALL_SIZE = 10
_POWERS_MW = (0.5, 1.0, 2.0, 4.0)


@dataclass(frozen=True)
class Plan:
    """A manifest has the first `size` kept seeds of each recipe."""

    summary: str
    recipes: Sequence[Recipe]
    size: int = SPLIT_SIZE
    sweep: str | None = None
    proven: bool = True
    """Whether each reference has to be within `proven_gap`. Otherwise it is the best known."""


def _summary(recipe: Recipe) -> str:
    places = {"random": "at random places", "grid": "on a grid", "office": "in office rooms"}
    parts = [
        (f"{recipe.nodes:,} nodes {places[recipe.family]}", True),
        (f"mean degree {recipe.degree}", recipe.degree is not None),
        (f"{recipe.demands} demands", recipe.demands != Recipe.demands),
        (f"unequal loads to {recipe.gateways} gateways", recipe.gateways > 0),
        (f"{recipe.channels} channels, {recipe.radios} radios", recipe.channels != 1),
        ("SINR", recipe.interference == "sinr"),
    ]
    return ", ".join(part for part, applies in parts if applies)


# A plan's place here decides its seeds, so a new one goes at the end.
PLANS = {
    **{name: Plan(_summary(recipe), [recipe]) for name, recipe in PAPER_SPLITS.items()},
    "size-sweep": Plan(
        "Random networks of 15 to 400 nodes",
        [Recipe("random", nodes) for nodes in (15, 25, 50, 100, 200, 400)],
        _SMALL_SIZE,
        "nodes",
    ),
    "power-sweep": Plan(
        "The same random 50-node networks at 0.5 to 4 mW",
        [Recipe("random", 50, power_range_mw=(0.5, 1.0))],
        _SMALL_SIZE,
        "power_mw",
    ),
    **{
        name: Plan(_summary(recipe), [recipe], _SMALL_SIZE, proven=False)
        for name, recipe in (GENERAL_SPLITS | HARD_SPLITS).items()
    },
}


def build_manifest(name: str, seconds: float = SECONDS, searches: Searches | None = None) -> Manifest:
    """Generates and solves the instances of a split or sweep. The clock has no say in which they are."""
    plan, searches = _plan(name), searches or Searches()
    first_seed = 10**12 + 10**6 * list(PLANS).index(name)  # below the streams' seeds
    chosen, tried = [], 0
    for recipe in plan.recipes:
        prefix = f"{name}-{recipe.nodes}" if plan.sweep == "nodes" else name
        seeds = list(islice(kept_seeds(recipe, first_seed, searches), plan.size))
        chosen += [(f"{prefix}-{number:02}", recipe, seed) for number, seed in enumerate(seeds)]
        tried += seeds[-1] - first_seed + 1
    share_kept = round(len(chosen) / tried, 4)
    if plan.sweep == "power_mw":
        chosen = [
            (f"{title}-{power:g}mw", replace(recipe, power_mw=power), seed)
            for power in _POWERS_MW
            for title, recipe, seed in chosen
        ]
    entries = []
    for title, recipe, seed in chosen:
        instance = generate(recipe, seed, title)
        if plan.proven:
            reference = _proven_reference(instance, searches)
        else:
            reference = searches.reference(instance, _aimed_gap(recipe.nodes), seconds)
        entries.append(Entry(title, recipe, seed, instance.content_hash, reference))
    return Manifest(name, VERSION, plan.summary, plan.sweep, share_kept, tuple(entries))


def kept_seeds(
    recipe: Recipe,
    first_seed: int,
    searches: Searches,
    is_allowed: Callable[[Instance], bool] = lambda instance: True,
) -> Iterator[int]:
    """The seeds of distinct, allowed instances on which the initial sets leave enough to be gained."""
    seen = set()
    for seed in count(first_seed):
        instance = generate(recipe, seed)
        if instance.content_hash not in seen and is_allowed(instance):
            seen.add(instance.content_hash)
            if searches.optimum_exceeds(instance, Engine(instance).state.objective / HIGHEST_START):
                yield seed


def proven_gap(nodes: int) -> float:
    """How far above its reference the optimum can be, in a split whose references are proven."""
    return 1e-7 if nodes <= 50 else 0.005 if nodes <= 200 else 0.02


def _aimed_gap(nodes: int) -> float:
    """The gap at which the search for a best known value ends early."""
    return min(proven_gap(nodes), 0.001)


def reference_gap(name: str, nodes: int) -> float:
    """The gap at which the search for a reference of this split ends."""
    return proven_gap(nodes) if _plan(name).proven else _aimed_gap(nodes)


def _proven_reference(instance: Instance, searches: Searches) -> Reference:
    gap = proven_gap(len(instance.nodes))
    reference = searches.reference(instance, gap, PATIENCE)
    if reference.gap > gap:
        raise RuntimeError(f"{instance.name} was not proven to {gap:g} in {PATIENCE:g} s.")
    return reference


def write_manifests(
    names: Sequence[str], folder: Path = FOLDER, seconds: float = SECONDS, seed: int = 0
) -> None:
    """Builds these manifests, or all unreleased ones. An instance that is there keeps a better reference."""
    with _checkpointed(names, folder, seed) as work:
        for name, path, searches in work:
            built = build_manifest(name, seconds, searches)
            known = (
                {entry.content_hash: entry.reference for entry in _read(path).entries}
                if path.exists()
                else {}
            )
            entries = [
                _tightened(entry, known.get(entry.content_hash, entry.reference)) for entry in built.entries
            ]
            write_atomically(path, replace(built, entries=tuple(entries)).to_json())
            print(
                f"{built.label}: {len(entries)} instances, {built.share_kept:.0%} of seeds kept", flush=True
            )


def tighten_manifests(
    names: Sequence[str], folder: Path = FOLDER, seconds: float = SECONDS, seed: int = 0
) -> None:
    """Searches again on the instances of these manifests, or all unreleased ones, and stores each gain."""
    with _checkpointed(names, folder, seed) as work:
        for name, path, _ in work:
            if not path.exists():
                raise InputError(f"{name} has no manifest yet; build it first, without --tighten.")
        for _, path, searches in work:
            manifest = _read(path)
            entries = list(manifest.entries)
            for place, before in enumerate(manifest.entries):
                gap = _aimed_gap(before.recipe.nodes)
                if before.reference.gap > gap:
                    found = searches.reference(case_of(manifest, before).instance, gap, seconds)
                    entries[place] = _tightened(before, found)
                    write_atomically(path, replace(manifest, entries=tuple(entries)).to_json())
                print(f"{before.name}: {_change(before.reference, entries[place].reference)}", flush=True)


@contextmanager
def _checkpointed(
    names: Sequence[str], folder: Path, seed: int
) -> Iterator[list[tuple[str, Path, Searches]]]:
    """Each manifest's name, file and searches. Their checkpoints go once all the work is done."""
    work, unreleased = [], [name for name in PLANS if f"{name}@{VERSION}" not in RELEASED]
    if not names and not unreleased:
        raise InputError("Every manifest is released, and never changes. Add a split, or raise VERSION.")
    for name in names or unreleased:
        _plan(name)
        label = f"{name}@{VERSION}"
        if label in RELEASED:
            raise InputError(f"{label} is released, and never changes. Raise VERSION to make a new one.")
        work.append((name, folder / f"{label}.json", Searches(folder / f".{label}.checkpoint", seed)))
    yield work
    for *_, searches in work:
        searches.forget()


def _plan(name: str) -> Plan:
    if name not in PLANS:
        raise unknown("split", name, PLANS)
    return PLANS[name]


def _read(path: Path) -> Manifest:
    return Manifest.from_json(path.read_text(encoding="utf-8"))


def _tightened(entry: Entry, found: Reference) -> Entry:
    return replace(entry, reference=tighter(entry.name, entry.reference, found))


def _change(before: Reference, after: Reference) -> str:
    gain = after.objective / before.objective - 1
    return f"{after.objective:.6g} ({gain:+.2%}), gap {after.gap:.2%} (it was {before.gap:.2%})"


def main() -> None:
    """The command line."""
    parser = argparse.ArgumentParser(
        prog="python -m suite.manifests",
        description="Builds manifests. If it is interrupted, the same command carries on.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="splits; by default all unreleased ones")
    parser.add_argument("--tighten", action="store_true", help="improve the references of existing manifests")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="per instance (default: %(default)g)")
    parser.add_argument("--seed", type=int, default=0, help="of the solver (default: 0)")
    given = parser.parse_args()
    if not (0 < given.seconds < math.inf and given.seed >= 0):
        parser.error("--seconds must be a positive number, and --seed at least 0.")
    try:
        (tighten_manifests if given.tighten else write_manifests)(
            given.names, FOLDER, given.seconds, given.seed
        )
    except InputError as error:
        parser.exit(2, f"Error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "\nInterrupted. The same command carries on.\n")


if __name__ == "__main__":
    main()

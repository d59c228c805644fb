"""New instances in place of a split's, from a seed that only the results folder knows."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from suite.harness.entrant import Entrant
from suite.harness.store import Results
from suite.instances import Case, InputError, Instance, Recipe, generate, manifests, stream
from suite.instances.generation.manifest import Entry, Manifest
from suite.instances.generation.splits import FRESH, base_name, find_manifest, fresh_label, stream_of
from suite.instances.storage import write_atomically
from suite.manifests import kept_seeds, reference_gap
from suite.progress import Display
from suite.reference_searches import Searches
from suite.references import SEARCH_SECONDS, search

SEED_FILE = "fresh-seed.json"
_FEW_INSTANCES = "grid-small"
"""The split with so few possible instances that different seeds do give the same one."""
_VALIDATION = 200
"""How many instances of its `-val` stream are avoided. The stream is endless, and so has them all."""


@dataclass(frozen=True)
class FreshDraw:
    """The fresh instances of one results folder."""

    results: Results
    _seed: str = field(repr=False)

    @classmethod
    def of(cls, results: Results) -> FreshDraw:
        """With the folder's seed, which is made if there is none."""
        path = results.folder / SEED_FILE
        if not path.exists():
            _write_once(path, json.dumps({"format": 1, "seed": secrets.token_hex(16)}))
        return cls(results, _read_seed(path))

    def cases(self, released: Sequence[Case], display: Display) -> list[Case]:
        """As many fresh cases of each split and level as there are among these. They have no references."""
        names = {case.instance.name for case in released}
        cases = []
        for manifest in map(find_manifest, dict.fromkeys(case.split for case in released)):
            label = fresh_label(manifest, self._digest("name", manifest.label)[:6])
            entries = [entry for entry in manifest.entries if entry.name in names]
            for entry, seed in zip(entries, self._seeds(manifest, entries), strict=True):
                name = entry.name.replace(manifest.name, manifest.name + FRESH, 1)
                display.doing(f"Drawing {name}")
                cases.append(Case(generate(entry.recipe, seed, name), label, None, manifest.level(entry)))
        return cases

    def find_references(self, cases: Sequence[Case], display: Display) -> None:
        """Stores a reference for each case, as tight as its split asks for if the time allows."""
        for place, case in enumerate(cases, start=1):
            display.doing(f"Finding a reference for {case.instance.name} ({place} of {len(cases)})")
            gap = reference_gap(base_name(case.split), len(case.instance.nodes))
            self.results.reference(case.instance, partial(search, gap=gap, seconds=SEARCH_SECONDS))

    def require_unread(self, entrants: Iterable[Entrant]) -> None:
        """Refuses a solver that was seen to read the seed, or what the folder holds of the instances."""
        folder = self.results.folder.resolve()
        secret = [folder / name for name in (SEED_FILE, "instances", "references", "runs")]
        for entrant in entrants:
            for file in entrant.files:
                if any(map(file.resolve().is_relative_to, secret)):
                    raise InputError(
                        f"{entrant.info.label} reads {file} when it is loaded, so the instances would not be "
                        "fresh to it. Choose another --out."
                    )

    def _seeds(self, manifest: Manifest, entries: Sequence[Entry]) -> Iterator[int]:
        """A kept seed for each entry. Entries that share one in the manifest, at several powers, do here."""
        first_seed = 2**256 + int(self._digest("instances", manifest.label), 16)  # above all other seeds
        is_new = partial(_is_new, taken=_taken(manifest), avoid_training=manifest.name == _FEW_INSTANCES)
        kept: dict[Recipe, Iterator[int]] = {}
        drawn: dict[tuple[Recipe, int], int] = {}
        for entry in entries:
            recipe = entry.recipe
            if manifest.sweep == "power_mw":  # The rule for keeping a seed applies at the default power.
                recipe = replace(recipe, power_mw=Recipe.power_mw)
            if (recipe, entry.seed) not in drawn:
                seeds = kept.setdefault(recipe, kept_seeds(recipe, first_seed, Searches(), is_new))
                drawn[recipe, entry.seed] = next(seeds)
            yield drawn[recipe, entry.seed]

    def _digest(self, purpose: str, split: str) -> str:
        return hashlib.sha256(f"{purpose}/{split}/{self._seed}".encode()).hexdigest()


def require_splits(cases: Iterable[Case], given_as_splits: bool) -> None:
    """Only a split or a sweep has a recipe and rules to draw by."""
    if not given_as_splits:
        raise InputError("--fresh draws new instances by the recipe of a split, so it needs --split NAME.")
    labels = {manifest.label for manifest in manifests()}
    for case in cases:
        if case.split not in labels:
            raise InputError(f"--fresh takes splits and sweeps, and {case.split} is a stream.")


def _taken(manifest: Manifest) -> set[str]:
    taken = {entry.content_hash for other in manifests() for entry in other.entries}
    if manifest.name == _FEW_INSTANCES:
        taken |= {instance.content_hash for instance in islice(stream(f"{manifest.name}-val"), _VALIDATION)}
    return taken


def _is_new(instance: Instance, taken: set[str], avoid_training: bool) -> bool:
    return instance.content_hash not in taken and not (avoid_training and stream_of(instance) == "train")


def _write_once(path: Path, content: str) -> None:
    """Of several commands that start in one folder at once, the first decides."""
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    write_atomically(draft, content)
    try:
        os.link(draft, path)
    except OSError:  # Another was first, or the file system has no hard links.
        if not path.exists():
            draft.replace(path)
    draft.unlink(missing_ok=True)


def _read_seed(path: Path) -> str:
    with suppress(ValueError):
        match json.loads(path.read_bytes()):
            case {"format": 1, "seed": str(seed)} if seed:
                return seed
    raise InputError(
        f"{path} is damaged, or from a newer linksched. Restore it to carry on, or delete it to draw new "
        "instances, which get a leaderboard of their own."
    )

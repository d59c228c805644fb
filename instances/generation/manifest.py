"""What a released split is made of. Listing splits needs nothing heavier than this module."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from suite.instances.generation.recipe import Recipe
from suite.instances.solution import Reference

FOLDER = Path(__file__).parent.with_name("manifests")
HIGHEST_START = 0.85
"""A seed is kept if the initial sets give less than this share of the reference."""


@dataclass(frozen=True)
class Entry:
    """One instance of a split."""

    name: str
    recipe: Recipe
    seed: int
    content_hash: str
    reference: Reference


@dataclass(frozen=True)
class Manifest:
    """One version of a split or sweep."""

    name: str
    version: int
    summary: str
    sweep: str | None
    """The recipe's field that a sweep varies: `nodes` or `power_mw`."""
    share_kept: float
    """The share of the seeds tried whose start was far enough below the reference."""
    entries: tuple[Entry, ...]

    @property
    def label(self) -> str:
        """The name that pins this version."""
        return f"{self.name}@{self.version}"

    def level(self, entry: Entry) -> tuple[str, float] | None:
        """In a sweep, what is varied and its value for this entry."""
        return (self.sweep, getattr(entry.recipe, self.sweep)) if self.sweep else None

    def to_json(self) -> str:
        """The manifest's file, with an entry to a line."""
        document = {"format": 1, **asdict(self)}
        rows = zip(document.pop("entries"), self.entries, strict=True)
        entries = ",\n".join(json.dumps(row | {"recipe": entry.recipe.settings()}) for row, entry in rows)
        return f'{json.dumps(document)[:-1]}, "entries": [\n{entries}\n]}}\n'

    @classmethod
    def from_json(cls, text: str) -> Manifest:
        """Reads what `to_json` wrote."""
        document = json.loads(text)
        del document["format"]
        for entry in document["entries"]:
            entry["recipe"] = Recipe(**entry["recipe"])
            entry["reference"] = Reference(**entry["reference"])
        return cls(**document | {"entries": tuple(Entry(**entry) for entry in document["entries"])})


@cache
def manifests() -> tuple[Manifest, ...]:
    """Every version of every split and sweep, by name and then version."""
    found = [Manifest.from_json(path.read_text(encoding="utf-8")) for path in FOLDER.glob("*.json")]
    return tuple(sorted(found, key=lambda manifest: (manifest.name, manifest.version)))

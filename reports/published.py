"""The results that ship with the package, format 1: a file per split, of runs and drawings."""

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from suite.harness.metrics import score
from suite.harness.record import Record, Trace
from suite.instances.errors import InputError
from suite.instances.generation.manifest import manifests
from suite.instances.storage import write_atomically
from suite.reports.boards import PUBLISHED, grouped, problem, setting
from suite.reports.drawing import Drawing
from suite.reports.sources import Sources, edition, read_folders, relabelled
from suite.solvers.plugins.builtin import BUILTINS

FOLDER = Path(__file__).with_name("published_results")
_SUFFIX = ".json.xz"


@dataclass(frozen=True)
class _Split:
    records: list[Record]
    drawings: dict[str, Drawing]
    format: Literal[1] = 1


def publish(folders: Sequence[str | Path]) -> list[Path]:
    """Makes the package's results from the built-in solvers' runs on the seven splits; returns the files.

    It replaces the file of each split that the folders have runs of, and leaves the others.
    """
    sources, released = read_folders(folders), {each.label for each in manifests() if not each.sweep}
    records = [r for r in sources.records if r.solver.label in BUILTINS and r.instance.split in released]
    if not records:
        raise InputError("These folders hold no run of a built-in solver on a released split.")
    splits = grouped(records, lambda record: record.instance.split)
    for split, own in splits.items():
        if len({(setting(record), record.provenance.machine) for record in own}) > 1:
            raise InputError(f"The runs of {split} differ in machine, budget, target or engine; publish one.")
    for split, own in splits.items():
        instances = grouped(own, lambda record: record.instance.content_hash)
        drawings = {content: found for content, runs in instances.items() if (found := sources.drawing(runs))}
        own.sort(key=lambda record: (record.solver.label, record.instance.name, record.seed))
        content = TypeAdapter(_Split).dump_json(_Split([_compact(record) for record in own], drawings))
        write_atomically(FOLDER / f"{split}{_SUFFIX}", lzma.compress(content))
    return [FOLDER / f"{split}{_SUFFIX}" for split in splits]


def read_published(splits: set[str] | None = None) -> Sources:
    """The package's runs on these splits, or on all. There may be none."""
    paths = [p for p in FOLDER.glob(f"*{_SUFFIX}") if splits is None or p.name[: -len(_SUFFIX)] in splits]
    found = [TypeAdapter(_Split).validate_json(lzma.decompress(path.read_bytes())) for path in sorted(paths)]
    drawings = {content: drawing for split in found for content, drawing in split.drawings.items()}
    return Sources([record for split in found for record in split.records], drawings=drawings)


def published_rivals(records: Sequence[Record]) -> list[Record]:
    """The published pricers that these runs can be ranked against and do not include.

    They are limited to the same split version, instances, references, protocol and engine. One whose name
    stands for other code here is renamed, so the two are never pooled.
    """
    own = [record for record in records if record.solver.track == "pricing"]
    problems = {(setting(record), problem(record)) for record in own}
    editions = {record.solver.label: edition(record) for record in records}
    present = {(setting(record), record.solver.label) for record in own}
    rivals = []
    for record in read_published({record.instance.split for record in own}).records:
        label = record.solver.label
        if record.solver.track == "pricing" and (setting(record), problem(record)) in problems:
            if editions.get(label, edition(record)) != edition(record):
                rivals.append(relabelled(record, f"{label} ({PUBLISHED})"))
            elif (setting(record), label) not in present:
                rivals.append(record)
    return rivals


def _compact(record: Record) -> Record:
    def digits(values: Sequence[float], kept: int) -> list[float]:
        return [float(f"{value:.{kept}g}") for value in values]

    full = record.trace
    trace = Trace(
        seconds=digits(full.seconds, 4),
        objective=digits(full.objective, 7),
        bound=[None] * (len(full.bound) - 1) + full.bound[-1:],
        master_seconds=digits(full.master_seconds, 2),
        pricing_seconds=digits(full.pricing_seconds, 2),
    )
    # It is a machine of its own even where it was made, since a reader's times are not taken under its load.
    provenance = record.provenance.model_copy(update={"machine": PUBLISHED})
    marked = record.model_copy(update={"provenance": provenance, "flags": [*record.flags, PUBLISHED]})
    compact = marked.model_copy(update={"trace": trace})
    return compact if score(compact).iterations_to_target == score(record).iterations_to_target else marked

"""The results that ship with the package, format 1: a file per split, of runs and drawings."""

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from suite.harness.metrics import score
from suite.harness.record import Record, Trace
from suite.instances.errors import InputError
from suite.instances.generation.manifest import manifests
from suite.instances.generation.splits import SPLIT_RECIPES
from suite.instances.solution import TOLERANCE
from suite.instances.storage import write_atomically
from suite.reports.boards import PUBLISHED, grouped, problem, relabelled, setting
from suite.reports.costs import FOLDER, Cost, write_costs
from suite.reports.drawing import Drawing
from suite.reports.machine_names import short_name
from suite.reports.sources import Sources, edition, is_drawn_by_default, read_folders
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.versions import VERSIONS

_SUFFIX = ".json.xz"


@dataclass(frozen=True)
class _Split:
    records: list[Record]
    drawings: dict[str, Drawing]
    format: Literal[1] = 1


def read_published(splits: set[str] | None = None, folder: Path | None = None) -> Sources:
    """The published runs on these splits, or on all, from the package or from a folder. There may be none."""
    paths = sorted((folder or FOLDER).glob(f"*{_SUFFIX}"))
    found = [_read(path) for path in paths if splits is None or path.name.removesuffix(_SUFFIX) in splits]
    drawings = {content: drawing for split in found for content, drawing in split.drawings.items()}
    return Sources([record for split in found for record in split.records], drawings=drawings)


def published_name(machine: str) -> str:
    """What a machine is called in published runs. It is never a reader's own, whose load may differ."""
    return f"{PUBLISHED}-{short_name(machine)}"


def merge_published(folders: Sequence[str | Path], into: Path, same_machine: bool = False) -> list[Path]:
    """Merges the current built-in solvers' runs on the splits into `into`; gives the files that changed.

    No published run is dropped but for a new one of the same solver, instance, seed and columns.
    `same_machine` says that the new runs' machine is as fast as that of the published ones, so that their
    times compare.
    """
    sources, released = read_folders(folders), {each.label for each in manifests() if not each.sweep}
    records = [
        record
        for record in sources.records
        if record.solver.label in BUILTINS
        and record.solver.version == VERSIONS[record.solver.name]
        and record.instance.split in released
    ]
    if not records:
        raise InputError("These folders hold no run of a current built-in solver on a released split.")
    changed = {}
    for split, given in grouped(records, lambda record: record.instance.split).items():
        before = read_published({split}, into)
        new: list[Record] = []
        for columns, runs in grouped(given, _columns).items():
            former = [record for record in before.records if _columns(record) == columns]
            staying, added = _merged(former, runs, same_machine)
            _require_comparable(split, [*staying, *added])
            new += added
        replaced = set(map(_slot, new))
        kept = [record for record in before.records if _slot(record) not in replaced]
        if new:
            drawings = _drawings(before, sources, given, kept)
            runs = sorted([*kept, *new], key=_slot)
            changed[into / f"{split}{_SUFFIX}"] = TypeAdapter(_Split).dump_json(_Split(runs, drawings))
    for path, content in changed.items():
        write_atomically(path, lzma.compress(content))
    if changed:
        write_costs(costs_of(read_published(folder=into).records), into)
    return list(changed)


def costs_of(records: Sequence[Record]) -> dict[str, dict[str, Cost]]:
    """What the runs with one column took, by split and solver."""
    records = [record for record in records if _columns(record) == 1]
    return {
        split: {label: _cost(runs) for label, runs in grouped(own, lambda run: run.solver.label).items()}
        for split, own in grouped(records, lambda run: run.instance.split).items()
    }


def _cost(runs: Sequence[Record]) -> Cost:
    in_time = [run for run in runs if run.seconds < run.protocol.time_limit]
    return Cost(
        seconds=round(fmean([run.provenance.wall_seconds for run in in_time] or [0]), 2),
        points=round(fmean([len(run.trace.seconds) for run in in_time] or [0])),
        cut_short=round(1 - len(in_time) / len(runs), 2),
    )


def why_unmatched(records: Sequence[Record]) -> list[str]:
    """A sentence for each split whose published runs are of another engine than any of these."""
    own = grouped((r for r in records if r.solver.track == "pricing"), lambda record: record.instance.split)
    engines = {record.instance.split: record.engine for record in read_published(set(own)).records}
    return [
        f"The published results of {split} are of engine {engine}, and these runs are not, so they are not "
        "ranked together. `suite run` makes them again."
        for split, engine in engines.items()
        if all(record.engine != engine for record in own[split])
    ]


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


def _read(path: Path) -> _Split:
    try:
        return _parsed(path.read_bytes())
    except lzma.LZMAError, ValidationError:
        raise InputError(f"{path} is damaged, or is not a file of published results.") from None


@lru_cache(maxsize=len(SPLIT_RECIPES))
def _parsed(content: bytes) -> _Split:
    return TypeAdapter(_Split).validate_json(lzma.decompress(content))


def _columns(record: Record) -> int:
    return record.protocol.columns


def _slot(record: Record) -> tuple[int, str, str, int]:
    return _columns(record), record.solver.label, record.instance.name, record.seed


def _merged(
    before: list[Record], given: list[Record], same_machine: bool
) -> tuple[list[Record], list[Record]]:
    """The published runs of a split that stay, and those that are new."""
    newest = max(given, key=lambda record: record.provenance.finished).engine
    given = [record for record in given if record.engine == newest]
    if len({(setting(record), record.provenance.machine) for record in given}) > 1:
        split = given[0].instance.split
        raise InputError(f"The given runs of {split} differ in machine, budget or target; publish one kind.")
    new, known = {}, {(record.key, record.provenance.finished) for record in before}
    for track, runs in grouped(given, lambda record: record.solver.track).items():
        former = [record for record in before if record.solver.track == track]
        machine = published_name(runs[0].provenance.machine)
        if same_machine and before:
            machine = _machine_of((former or before)[0], runs[0])
        # A part of a track adds only what is missing, and leaves the times of the rest as they were taken.
        is_whole = set(map(_slot, runs)) >= set(map(_slot, former))
        keys = set() if is_whole else {record.key for record in former}
        for run in runs:
            if run.key not in keys and (run.key, run.provenance.finished) not in known:
                new[_slot(run)] = _compact(run, machine)
    return [record for record in before if _slot(record) not in new], list(new.values())


def _machine_of(published: Record, run: Record) -> str:
    if published.provenance.cpu != run.provenance.cpu:
        raise InputError(
            f"The published runs of {run.instance.split} were made on {published.provenance.cpu}, and "
            f"these on {run.provenance.cpu}, so --same-machine cannot hold."
        )
    return published.provenance.machine


def _require_comparable(split: str, records: list[Record]) -> None:
    """Refuses a mixture that one leaderboard would pool, rather than drop the published part of it."""
    advice = "Nothing was published. `suite publish --run` makes the runs that are needed."
    if len({setting(record) for record in records}) > 1:
        raise InputError(
            f"The new and the published runs of {split} differ in budget, target or engine. {advice}"
        )
    for label, own in grouped(records, lambda record: record.solver.label).items():
        if len({edition(record) for record in own}) > 1:
            raise InputError(f"Only some runs of {label} on {split} would be of its new version. {advice}")
    for track, own in grouped(records, lambda record: record.solver.track).items():
        if len({record.provenance.machine for record in own}) > 1:
            raise InputError(f"The {track} track of {split} would mix the times of two machines. {advice}")


def _drawings(
    before: Sources, sources: Sources, given: list[Record], kept: list[Record]
) -> dict[str, Drawing]:
    """Each instance with its best solution, which may be that of a run that stays."""
    drawings = dict(before.drawings)
    staying = grouped(kept, lambda record: record.instance.content_hash)
    drawn = [record for record in given if is_drawn_by_default(record.instance)]
    for content, runs in grouped(drawn, lambda record: record.instance.content_hash).items():
        is_best = _best(runs) >= _best(staying.get(content, [])) * (1 - TOLERANCE)
        if (is_best or content not in drawings) and (drawing := sources.drawing(runs)):
            drawings[content] = drawing
    return drawings


def _best(records: list[Record]) -> float:
    return max((record.trace.objective[-1] for record in records if record.trace.objective), default=0.0)


def _compact(record: Record, machine: str) -> Record:
    """The record as it is published: with a rounded trace, unless rounding would change its score."""

    def digits(values: Sequence[float], kept: int) -> list[float]:
        return [float(f"{value:.{kept}g}") for value in values]

    full = record.trace
    trace = Trace(
        seconds=digits(full.seconds, 4),
        objective=digits(full.objective, 7),
        bound=[None] * (len(full.bound) - 1) + full.bound[-1:],
        master_seconds=digits(full.master_seconds, 2),
        pricing_seconds=digits(full.pricing_seconds, 2),
        sets_added=full.sets_added if _columns(record) > 1 else [],
    )
    provenance = record.provenance.model_copy(update={"machine": machine})
    marked = record.model_copy(update={"provenance": provenance, "flags": [*record.flags, PUBLISHED]})
    compact = marked.model_copy(update={"trace": trace})
    return compact if score(compact).iterations_to_target == score(record).iterations_to_target else marked

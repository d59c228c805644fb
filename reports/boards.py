"""Sorts runs into boards: the groups within which they may be compared."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from statistics import fmean

from suite.harness.metrics import Metric, Score, score
from suite.harness.record import InstanceInfo, Record, SolverInfo
from suite.harness.statistics import Estimate, Value, estimate, paired_ratio
from suite.instances.generation.splits import SPLIT_RECIPES
from suite.reports.machine_names import readable_names
from suite.reports.privacy import without_folders, without_location
from suite.reports.selection import EVERYTHING, Selection
from suite.solvers.base import TRAINING_SEED

PUBLISHED = "published"
"""The flag of a run that came with the package."""

Problem = tuple[str, str]


def grouped[Item, Key: Hashable](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items by key, in order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def problem(record: Record) -> Problem:
    """What two runs must share to be paired. Another reference would be another target."""
    return record.instance.content_hash, f"{record.instance.reference.objective:.6g}"


def setting(record: Record) -> Hashable:
    """What two runs must share for their iterations to compare."""
    return record.instance.split, record.protocol, record.engine


def relabelled(record: Record, label: str) -> Record:
    """The record under another leaderboard row."""
    return record.model_copy(update={"solver": record.solver.model_copy(update={"label": label})})


def with_training_seeds_pooled(records: Sequence[Record]) -> list[Record]:
    """The records, under one label wherever settings of one code differ only in their training seed."""

    def method(record: Record) -> str:
        seed = record.solver.training_seed
        return (
            record.solver.label
            if seed is None
            else record.solver.label.replace(f":{TRAINING_SEED}={seed}", "", 1)
        )

    pooled = []
    for label, own in grouped(records, method).items():
        several = len({run.solver.label for run in own}) > 1 and len({run.solver.code for run in own}) == 1
        pooled += [relabelled(run, label) for run in own] if several else own
    return pooled


def selected(records: Sequence[Record], selection: Selection) -> list[Record]:
    """The wanted records, as a report shows them."""
    pooled = with_training_seeds_pooled(records)
    return [_shown(run, selection) for run in pooled if selection.keeps(run.solver.label, run.instance.split)]


def _shown(record: Record, selection: Selection) -> Record:
    """The record under its row's name, with a reason that names no folder, and no file if it was renamed."""
    label, reason = record.solver.label, without_folders(record.reason)
    if label in selection.names:
        reason = without_location(reason)
    if (selection.shown(label), reason) == (label, record.reason):
        return record
    return relabelled(record, selection.shown(label)).model_copy(update={"reason": reason})


@dataclass(frozen=True, eq=False)
class Standing:
    """One solver's runs on a board."""

    runs: list[Score]
    _means: dict[Metric, dict[Problem, float]] = field(default_factory=dict, init=False)
    _by_training: dict[Metric, dict[Problem, list[float]]] = field(default_factory=dict, init=False)

    @property
    def solver(self) -> SolverInfo:
        """Who ran."""
        return self.runs[0].record.solver

    @cached_property
    def by_problem(self) -> dict[Problem, list[Score]]:
        """The runs on each instance."""
        return grouped(self.runs, lambda run: problem(run.record))

    @cached_property
    def solved(self) -> set[Problem]:
        """The instances on which every run reached the target."""
        return {key for key, runs in self.by_problem.items() if all(run.reached for run in runs)}

    @cached_property
    def trainings(self) -> list[Standing]:
        """Its runs by training seed. Most solvers have just one part."""
        return [
            part for _, part in sorted(self.parts(lambda record: str(record.solver.training_seed)).items())
        ]

    def means(self, metric: Metric) -> dict[Problem, float]:
        """Each instance's mean over its seeds, on the metric's averaging scale."""
        if metric not in self._means:
            rows = self.by_training(metric).items()
            self._means[metric] = {k: fmean(mean for mean in row if not math.isnan(mean)) for k, row in rows}
        return self._means[metric]

    def by_training(self, metric: Metric) -> dict[Problem, list[float]]:
        """Each instance's mean for each training seed, or NaN where that one did not run."""
        if metric not in self._by_training:
            parts = [part.by_problem for part in self.trainings]
            self._by_training[metric] = {
                key: [fmean(map(metric.scaled, part[key])) if key in part else math.nan for part in parts]
                for key in self.by_problem
            }
        return self._by_training[metric]

    def mean(self, metric: Metric) -> float:
        """The leaderboard's figure, in which every instance weighs the same."""
        return metric.unscaled(fmean(self.means(metric).values()))

    def misses(self, metric: Metric, against: Standing | None = None) -> int:
        """How many of its runs count at the full budget; if asked, only on the instances of another."""
        shared = (against or self).by_problem
        return sum(metric.missed(run) for key in shared for run in self.by_problem.get(key, ()))

    def aggregate(self, metric: Metric) -> Estimate:
        """The same figure with its interval."""
        return estimate(list(self.by_training(metric).values()), metric.unscaled)

    def pairs(self, other: Standing, metric: Metric) -> list[tuple[float, float]]:
        """This solver's mean and the other's, on each instance that both ran."""
        theirs = other.means(metric)
        return [(mean, theirs[key]) for key, mean in self.means(metric).items() if key in theirs]

    def pairs_by_training(
        self, other: Standing, metric: Metric, solved_only: bool = False
    ) -> list[tuple[Value, Value]]:
        """The same with a mean per training seed, and if asked only on the instances that both solved."""
        ours, theirs = self.by_training(metric), other.by_training(metric)
        shared = self.solved & other.solved if solved_only else theirs
        return [(mean, theirs[key]) for key, mean in ours.items() if key in shared]

    def ratio(self, other: Standing, metric: Metric, solved_only: bool = False) -> Estimate | None:
        """Its shifted geometric mean divided by the other's, both over the same instances."""
        return paired_ratio(self.pairs_by_training(other, metric, solved_only), metric.shift or 0)

    def parts[Key: Hashable](self, key: Callable[[Record], Key]) -> dict[Key, Standing]:
        """Its runs divided, for example by machine or by a sweep's level."""
        return {k: Standing(runs) for k, runs in grouped(self.runs, lambda run: key(run.record)).items()}


@dataclass(frozen=True, eq=False)
class Board:
    """Runs with one split version, protocol and engine."""

    runs: list[Score]
    selection: Selection = EVERYTHING

    @property
    def first(self) -> Record:
        """A record, for what all of them share."""
        return self.runs[0].record

    @cached_property
    def machines(self) -> list[str]:
        """Where the runs were made."""
        return list(dict.fromkeys(run.record.provenance.machine for run in self.runs))

    @property
    def timed(self) -> bool:
        """Whether times may be compared, which they may on one machine only."""
        return len(self.machines) == 1

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """The solvers by label."""
        return dict(sorted(Standing(self.runs).parts(lambda record: record.solver.label).items()))

    @cached_property
    def problems(self) -> dict[Problem, InstanceInfo]:
        """Every instance that any solver ran, by name."""
        found = {problem(run.record): run.record.instance for run in self.runs}
        return dict(sorted(found.items(), key=lambda item: (item[1].level or (), _natural(item[1].name))))

    @cached_property
    def baseline(self) -> Standing | None:
        """The solver that the others' scores are divided by, if it ran here."""
        by_label = {self.selection.original(name): standing for name, standing in self.standings.items()}
        wanted = self.selection.baselines(self.first.protocol.columns)
        return next((by_label[label] for label in wanted if label in by_label), None)

    def track(self, track: str) -> list[Standing]:
        """The solvers of one track."""
        return [standing for standing in self.standings.values() if standing.solver.track == track]


def make_boards(
    records: Sequence[Record],
    target: float | None = None,
    published: Sequence[Record] = (),
    selection: Selection = EVERYTHING,
) -> list[Board]:
    """A board per setting and machine, and one for the pricers of all machines if there are several.

    Runs in `published` only ever join the latter.
    """
    boards = []
    names = readable_names(record.provenance.machine for record in (*records, *published))
    records, published = (
        [_on(names, run) for run in selected(own, selection)] for own in (records, published)
    )
    extra = grouped(published, setting)
    for key, own in grouped(sorted(records, key=_order), setting).items():
        runs = [score(record, target) for record in own]
        by_machine = grouped(runs, lambda run: run.record.provenance.machine)
        apart = [Board(part, selection) for part in by_machine.values()]
        runs += [score(record, target) for record in extra.get(key, [])]
        together = Board([run for run in runs if run.record.solver.track == "pricing"], selection)
        if len(together.machines) < 2:
            boards += apart
        elif len(apart) == 1 and len(apart[0].standings) > 1:
            boards += [*apart, together]  # The reader's own contest comes before the published one.
        else:
            boards += [together, *apart]
    return boards


def side_by_side(boards: Sequence[Board]) -> list[list[Board]]:
    """The boards in groups, of different splits that ran under one protocol on one machine, or across them.

    The engine's version belongs to a split, so it may differ. A split's older engines are in later groups.
    """
    groups = []
    for alike in grouped(boards, lambda b: (b.first.protocol, b.timed and b.machines[0])).values():
        by_split = grouped(alike, lambda board: board.first.instance.split).values()
        groups += [[board for board in turn if board] for turn in zip_longest(*by_split)]
    return groups


def _on(names: dict[str, str], record: Record) -> Record:
    """The record with its machine's name in the report."""
    machine = record.provenance.machine
    provenance = record.provenance.model_copy(update={"machine": names.get(machine, machine)})
    return record.model_copy(update={"provenance": provenance})


def _order(record: Record) -> tuple:
    """The released splits in their usual order, then the user's own, then sweeps; the newest engine first."""
    splits, name = list(SPLIT_RECIPES), record.instance.split.partition("@")[0]
    place = splits.index(name) if name in splits else len(splits) + bool(record.instance.level)
    engine = -int(record.engine) if record.engine.isdecimal() else 0
    return (
        place,
        record.instance.split,
        engine,
        record.engine,
        str(record.protocol),
        record.provenance.machine,
    )


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)

"""Gathers the runs of several results folders."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from suite.harness.absences import absences
from suite.harness.record import InstanceInfo, Record
from suite.harness.store import Results
from suite.instances.errors import InputError
from suite.instances.generation.splits import HARD_SPLITS, base_name
from suite.reports.boards import grouped, relabelled
from suite.reports.drawing import Drawing, draw
from suite.reports.privacy import without_folders


@dataclass(frozen=True)
class Notice:
    """What is missing from a report. A page shows only the text, and the terminal also the folder."""

    text: str
    folder: Path | None = None
    names_solver: bool = False

    def __str__(self) -> str:
        return f"{self.folder}: {self.text}" if self.folder else self.text


@dataclass(frozen=True)
class Sources:
    """Runs, where each is stored, and what could not be read."""

    records: list[Record]
    notices: list[Notice] = field(default_factory=list)
    stores: dict[tuple[str, str], Results] = field(default_factory=dict)
    drawings: dict[str, Drawing] = field(default_factory=dict)
    """Ready-made drawings by content hash, for runs that come without a folder."""

    def drawing(self, records: Sequence[Record]) -> Drawing | None:
        """The instance of these runs, with the best solution that any of them found."""
        content = records[0].instance.content_hash
        stored = [record for record in records if _place(record) in self.stores]
        if not stored:
            return self.drawings.get(content)
        best = max(stored, key=lambda record: record.trace.objective[-1:])
        results = self.stores[_place(best)]
        try:
            return draw(results.instance(content), results.solution(best), best.solver.label)
        except InputError as error:
            cause = str(error).replace(f"{results.folder}/instances/", "instances/")
            text = f"{best.instance.name} is not drawn. {cause} `suite run` on it repairs the file."
            self.notices.append(Notice(text, results.folder))
            return None


def is_drawn_by_default(instance: InstanceInfo) -> bool:
    """Of a hard split only the first instance is, since each takes seconds and half a megabyte."""
    return base_name(instance.split) not in HARD_SPLITS or instance.name.endswith("-00")


def read_folders(folders: Sequence[str | Path]) -> Sources:
    """The current runs of each folder. A run that was copied from one to another counts once."""
    records, notices, stores = {}, [], {}
    for folder in folders:
        results = Results(folder)
        found = results.records()
        if not found:
            problem = "holds no finished runs" if Path(folder).is_dir() else "is not a folder"
            raise InputError(f"{folder} {problem}. Give a folder that `suite run --out` wrote.")
        notices += _notices(results)
        for record in found:
            stores[_place(record)] = results
            records[_place(record), record.provenance.finished, record.seconds] = record
    return Sources(told_apart(list(records.values())), notices, stores)


def _notices(results: Results) -> list[Notice]:
    folder, notices = results.folder, []
    for path in results.damaged:
        text = f"{path.relative_to(folder)} is damaged and left out; `suite run` runs it again."
        notices.append(Notice(text, folder))
    for path, problem in absences(folder):
        remedy = f"until that solver runs, or {path.relative_to(folder)} is deleted from the results folder"
        text = f"{without_folders(problem)}. This notice stays {remedy}."
        notices.append(Notice(text, folder, names_solver=True))
    return notices


def told_apart(records: Sequence[Record]) -> list[Record]:
    """The records, relabelled wherever a label stands for more than one version, code or set of weights."""
    renamed = []
    newest: dict[str, int] = {}
    for solver in (record.solver for record in records):
        newest[solver.name] = max(newest.get(solver.name, 0), solver.version or 0)

    def row(record: Record) -> str:
        solver = record.solver
        superseded = solver.version is not None and solver.version < newest[solver.name]
        return f"{solver.label} (version {solver.version})" if superseded else solver.label

    for label, own in grouped(records, row).items():
        editions = grouped(own, edition)
        for mark, runs in editions.items():
            marked = f"{label} #{mark}" if len(editions) > 1 else label
            renamed += [run if run.solver.label == marked else relabelled(run, marked) for run in runs]
    return renamed


def edition(record: Record) -> str:
    """Tells two solvers of one name apart."""
    return record.solver.code[:6] + record.solver.weights[:6]


def _place(record: Record) -> tuple[str, str]:
    return record.key, record.provenance.machine

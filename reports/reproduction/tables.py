"""Tables I to III, ours under the paper's, as its plain means and as ratios to MWIS."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, stdev

from suite.harness.metrics import Score, first_point
from suite.instances.errors import counted
from suite.reports.boards import Board, problem
from suite.reports.facts import Facts, facts
from suite.reports.reproduction import printed
from suite.reports.reproduction.experiments import Experiments
from suite.reports.reproduction.readings import LITERAL, READINGS
from suite.reports.selection import BASELINE
from suite.reports.tables import MISSING, Cell, Column, Row, Table, number

Measure = Callable[[Score, Board], float | None]
_MISSES = "Means are over the runs that got there; a dash means that fewer than half did."
_COLUMNS = {reading.solver(): Column("RL", reading.title) for reading in READINGS} | {
    label: Column(name) for label, name in printed.SOLVERS.items() if label != "rl"
}
_NOT_RUN = Cell("-", detail="not run")


@dataclass(frozen=True)
class Comparison:
    """One of the paper's tables in both forms, and the conditions of our runs."""

    means: Table
    ratios: Table
    facts: Facts


def comparisons(experiments: Experiments) -> list[Comparison]:
    """Table I, both readings of Table II, and Table III."""
    standard = experiments.standard
    return [
        _compare(
            "table-1",
            "Table I: seconds to within 10%",
            f"The paper's machine and LP solver differ, so only the ratios compare. {_MISSES}",
            printed.SECONDS,
            standard,
            lambda run, _: run.time_to_target,
        ),
        _compare(
            "table-2-within-10",
            "Table II, first reading: iterations to within 10%",
            _MISSES,
            printed.ITERATIONS,
            standard,
            lambda run, _: run.iterations_to_target,
        ),
        _compare(
            "table-2-value-of-mwis",
            "Table II, second reading: iterations to the value that MWIS reached",
            f"That value is where MWIS ended, at the reference or at its budget. {_MISSES}",
            printed.ITERATIONS,
            experiments.converged,
            _iterations_to_baseline,
        ),
        _compare(
            "table-3",
            "Table III: objective after 60 iterations",
            "Ours is in Mbit/s. The paper gives no unit or channel, so only the ratios compare.",
            printed.OBJECTIVES,
            standard,
            lambda run, _: run.objective_at_60 or 0.0,
        ),
    ]


def _iterations_to_baseline(run: Score, board: Board) -> int | None:
    goal = max(own.objective or 0 for own in board.standings[BASELINE].by_problem[problem(run.record)])
    return first_point(run.record, goal) if goal else None


def _compare(
    name: str, title: str, note: str, paper: printed.Printed, boards: dict[str, Board], measure: Measure
) -> Comparison:
    means: list[Row] = []
    ratios: list[Row] = []
    boards = {split: board for split, board in boards.items() if BASELINE in board.standings}
    for split, texts in paper.items():
        theirs = dict(zip(printed.SOLVERS, map(_printed, texts), strict=True))
        theirs[LITERAL.solver()] = theirs.pop("rl")
        relative = {label: _ratio(cell.value, theirs[BASELINE].value) for label, cell in theirs.items()}
        for rows, known in ((means, theirs), (ratios, relative)):
            figures = [known.get(label, Cell("")) for label in _COLUMNS]
            rows.append(Row([Cell(split), Cell("paper"), *figures], quiet=True))
        if board := boards.get(split):
            head = [Cell(split), Cell("ours", detail=counted(len(board.problems), "instance"))]
            cells = [_ours(board, solver, measure) for solver in _COLUMNS]
            means.append(Row([*head, *(mean for mean, _ in cells)]))
            ratios.append(Row([*head, *(ratio for _, ratio in cells)]))
        else:
            absent = Row([Cell(split), Cell("ours", detail="not run"), *[MISSING] * len(_COLUMNS)])
            means.append(absent)
            ratios.append(absent)
    columns = [Column("Split", numeric=False), Column("Source", numeric=False)]
    columns += _COLUMNS.values()
    shown = [boards[split] for split in paper if split in boards]
    paired = "Each mean divided by that of MWIS; ours are over the instances on which both got there."
    return Comparison(
        Table(name, title, columns, means, note),
        Table(f"{name}-ratios", f"{title}, as ratios to MWIS", columns, ratios, paired),
        facts(shown) if shown else [],
    )


def _printed(text: str | None) -> Cell:
    if text is None:
        return MISSING
    mean, _, deviation = text.partition(" ± ")
    return Cell(text, float(mean), deviation=float(deviation) if deviation else None)


def _ours(board: Board, solver: str, measure: Measure) -> tuple[Cell, Cell]:
    def found(label: str) -> dict[tuple, float]:
        measured = {
            (problem(r.record), r.record.seed): measure(r, board) for r in board.standings[label].runs
        }
        return {key: value for key, value in measured.items() if value is not None}

    if solver not in board.standings:
        return _NOT_RUN, _NOT_RUN
    ours, theirs, runs = found(solver), found(BASELINE), len(board.standings[solver].runs)
    detail = f"{len(ours)} of {runs} runs" if len(ours) < runs else ""
    if 2 * len(ours) < runs:
        return Cell("-", detail=detail), Cell("-", detail=detail)
    mean, deviation = fmean(ours.values()), stdev(ours.values()) if len(ours) > 1 else None
    text = number(mean) if deviation is None else f"{number(mean)} ± {number(deviation)}"
    both = ours.keys() & theirs.keys()
    ratio = _ratio(sum(ours[key] for key in both), sum(theirs[key] for key in both), detail)
    return Cell(text, mean, detail=detail, deviation=deviation), ratio


def _ratio(value: float | None, baseline: float | None, detail: str = "") -> Cell:
    if value is None or not baseline:
        return MISSING
    return Cell(f"{value / baseline:.2f}", value / baseline, detail=detail)

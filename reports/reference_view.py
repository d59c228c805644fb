"""How well a board's optima are known, and where a run has beaten a reference."""

from collections.abc import Sequence

from suite.harness.metrics import Score
from suite.harness.protocol import CLOSE, WIDE_GAP
from suite.instances.solution import TOLERANCE
from suite.reports.boards import Board, grouped, problem
from suite.reports.tables import MISSING, Cell, Column, Row, Table


def best_run(runs: Sequence[Score]) -> Score:
    """The run with the highest verified objective."""
    return max(runs, key=lambda run: run.objective or 0.0)


def share_of_reference(run: Score) -> float:
    """Its last objective over the reference."""
    return (run.objective or 0.0) / run.record.instance.reference.objective


def is_new_best(run: Score) -> bool:
    """Whether it has a verified solution above the reference."""
    return share_of_reference(run) > 1 + TOLERANCE


def references_table(board: Board) -> Table | None:
    """A row per instance with its gap, unless none of them is open."""
    if all(info.reference.gap <= WIDE_GAP for info in board.problems.values()):
        return None
    runs = grouped(board.runs, lambda run: problem(run.record))
    rows = []
    for key, info in board.problems.items():
        reference, best = info.reference, best_run(runs[key])
        share = 100 * share_of_reference(best)
        who = f"{best.record.solver.label}, a new best" if is_new_best(best) else best.record.solver.label
        cells = [
            Cell(info.name),
            Cell("Open" if reference.gap > WIDE_GAP else f"Within {WIDE_GAP:.0%}"),
            Cell(f"{reference.objective:.6g}", reference.objective),
            Cell(f"{reference.upper_bound:.6g}", reference.upper_bound),
            Cell(f"{100 * reference.gap:.2f}", 100 * reference.gap),
            Cell(f"{share:.2f}", share, detail=who, best=is_new_best(best)) if best.objective else MISSING,
        ]
        rows.append(Row(cells))
    columns = [
        Column("Instance", numeric=False),
        Column("Optimum", numeric=False),
        Column("Reference"),
        Column("Proven bound"),
        Column("Gap", "%"),
        Column("Best run", "% of the reference", more_is_better=True),
    ]
    note = (
        "Where the optimum is open, the reference is the best known value. Scores stay measured against it "
        f"if a run does better. An open-track run ends at the later of its target and {CLOSE:.0%}."
    )
    return Table("references", "References and their gaps", columns, rows, note)

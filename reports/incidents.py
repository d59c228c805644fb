"""The runs that a reader should not overlook."""

from suite.harness.metrics import FAILURES, Score
from suite.reports.boards import PUBLISHED, Board, grouped
from suite.reports.reference_view import share_of_reference
from suite.reports.tables import Cell, Column, Row, Table


def incidents(board: Board) -> Table:
    """Every run that failed, missed the target or was flagged, grouped by what happened. Faults are first."""
    noted = [r for r in board.runs if r.status != "reached" or set(r.record.flags) - {PUBLISHED}]
    noted.sort(key=lambda run: (run.status not in FAILURES, run.record.solver.label))
    groups = grouped(
        noted,
        lambda run: (
            run.record.solver.label,
            ", ".join([run.status, *(flag for flag in run.record.flags if flag != PUBLISHED)]),
            run.record.reason,
        ),
    )
    rows = []
    for (label, status, reason), runs in groups.items():
        names = sorted({run.record.instance.name for run in runs})
        where = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
        cells = [
            Cell(label),
            Cell(status),
            Cell(str(len(runs)), len(runs)),
            Cell(reason or _ending(runs)),
            Cell(where),
        ]
        rows.append(Row(cells, label))
    columns = [Column(t, numeric=t == "Runs") for t in ("Solver", "Status", "Runs", "Reason", "Instances")]
    note = "These runs are all in the scores, where a miss counts at the full budget."
    return Table("incidents", "Failed, missed and flagged runs", columns, rows, note)


def _ending(runs: list[Score]) -> str:
    shares = [share_of_reference(run) for run in runs]
    span = dict.fromkeys(f"{share:.1%}" for share in (min(shares), max(shares)))
    return f"Ended at {' to '.join(span)} of the reference."

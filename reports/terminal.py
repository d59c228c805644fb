"""The leaderboard in a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from suite.harness.metrics import FAILURES
from suite.harness.record import Record
from suite.instances.errors import counted, printable
from suite.reports.boards import Board, grouped, make_boards
from suite.reports.facts import cautions, facts
from suite.reports.leaderboard import leaderboard
from suite.reports.published import published_rivals, why_unmatched
from suite.reports.ranking import rankings
from suite.reports.tables import MISS, Table

_WIDTH_OF_A_FILE = 130


def print_leaderboard(records: Sequence[Record], target: float | None = None) -> None:
    """Prints a ranked table for each split and track, and a place among the published results."""
    print_boards(make_boards(records, target, published_rivals(records)))
    for reason in why_unmatched(records):
        _console().print(Text(reason, "yellow"))


def print_boards(boards: Sequence[Board]) -> None:
    """Prints each board's facts, tables and failures."""
    console = _console()
    for board in boards:
        (_, split), *others = facts([board])
        console.print(Text.assemble("\n", (printable(split), "bold")))
        console.print(Text(printable(" ".join(f"{name}: {value}." for name, value in others)), "dim"))
        for caution in cautions(board, boards):
            console.print(Text(caution, "yellow"))
        for ranking in rankings(board):
            _print_table(leaderboard(ranking))
        failed = [run.record for run in board.runs if run.status in FAILURES]
        for (label, status), own in grouped(failed, lambda r: (r.solver.label, r.status)).items():
            example = f"On {own[0].instance.name}: {own[0].reason}"
            console.print(
                Text(printable(f"{label}: {status} in {counted(len(own), 'run')}. {example}"), "red")
            )


def print_claims(claims: Table) -> None:
    """Prints each claim, and below it the verdict and the evidence for each reading."""
    console, shown = _console(), RichTable(box=None, show_header=False, pad_edge=False)
    shown.add_column(no_wrap=True)
    for claim, rows in grouped(claims.rows, lambda row: row.cells[0].text).items():
        shown.add_row("", Text(claim))
        for _, verdict, evidence, reading, _ in (row.cells for row in rows):
            which = "" if reading.text == "-" else f"With {reading.text}: "
            shown.add_row(Text(verdict.text, "bold"), Text(which + evidence.text, "dim"))
    console.print(Text.assemble("\n", (claims.title, "bold")), Text(claims.note), shown, sep="\n")


def _print_table(table: Table) -> None:
    console = _console()
    unlimited = console.options.update_width(10_000)
    for brevity in range(5):
        shown = _rich(table, brevity)
        if console.measure(shown, options=unlimited).maximum <= console.width:
            break
    console.print(Text.assemble("\n", (table.title, "bold")), shown, sep="")
    for note in filter(None, (table.footnote, table.note)):
        console.print(Text(printable(note)))


def _rich(table: Table, brevity: int) -> RichTable:
    # First the minor columns go, then the numbers' small print, that of the names, and the padding.
    kept = [k for k, column in enumerate(table.columns) if not (brevity and column.minor)]
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, brevity < 4, 0, 0))
    for column in (table.columns[k] for k in kept):
        lines = [*column.lines, f"({column.unit})"] if column.unit else column.lines
        heading = Text("\n".join(map(printable, lines)))
        shown.add_column(heading, justify="right" if column.numeric else "left", overflow="fold")
    for row in table.rows:
        texts = []
        for k in kept:
            cell = row.cells[k]
            has_room = brevity <= 1 if table.columns[k].numeric else brevity <= 2 or row.partial
            small = f" ({cell.detail})" if cell.detail and has_room else ""
            style = "bold" if cell.best else ""
            mark = MISS if cell.misses else " " if table.has_misses(k) else ""
            texts.append(Text.assemble((printable(cell.text), style), mark, (printable(small), "dim")))
        shown.add_row(*texts)
    return shown


def _console() -> Console:
    console = Console(highlight=False)
    return console if console.is_terminal else Console(highlight=False, width=_WIDTH_OF_A_FILE)

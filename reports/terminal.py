"""The leaderboard in a terminal."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from suite.harness.metrics import FAILURES
from suite.harness.record import Record
from suite.instances.errors import counted, printable
from suite.reports.boards import Board, grouped, make_boards, setting
from suite.reports.facts import Facts, cautions, facts
from suite.reports.leaderboard import leaderboard
from suite.reports.overview import Overview, overview
from suite.reports.published import published_rivals, why_unmatched
from suite.reports.ranking import Ranking, rankings
from suite.reports.solver_view import own_solvers
from suite.reports.split_view import split_titles
from suite.reports.tables import MISS, Table

_WIDTH_OF_A_FILE = 130
# The steps of brevity, after the minor columns have gone at 1.
_NO_SMALL_PRINT, _NO_TAGS, _NO_PADDING = 2, 3, 4
_FEWEST_COLUMNS = 4


def print_leaderboard(records: Sequence[Record], target: float | None = None) -> None:
    """Prints a split's ranked tables or several splits' overview, and places among the published runs."""
    print_boards(make_boards(records, target, published_rivals(records)))
    for reason in why_unmatched(records):
        _console().print(Text(reason, "yellow"))


def print_boards(boards: Sequence[Board]) -> None:
    """Prints the tables, none of which repeats another, and the failures."""
    own = own_solvers(boards)
    in_full, in_brief = _worth_printing(boards)
    if summed_up := overview(in_full):
        _print_overview(summed_up, own)
    else:
        for board, tracks in grouped(in_full, lambda ranking: ranking.board).items():
            (_, split), *others = facts([board])
            _print_heading(split, others)
            for caution in cautions(board, boards):
                _console().print(Text(printable(caution), "yellow"))
            for ranking in tracks:
                table = leaderboard(ranking)
                _print_table(table, own)
                _print_notes(table.footnote, table.note)
    _print_places(in_brief, own)
    _print_failures(boards)


def _worth_printing(boards: Sequence[Board]) -> tuple[list[Ranking], list[Ranking]]:
    """The rankings that get a table, and those that get a line.

    Pricers that are ranked among the published ones are on two boards. Several have a contest of their own,
    and a line gives their other places. A single one's joint table has its time, unless it is an overview.
    """
    is_one_split = len({board.first.instance.split for board in boards}) == 1
    in_full, in_brief = [], []
    for alike in grouped(boards, lambda board: setting(board.first)).values():
        found = [ranking for board in alike for ranking in rankings(board)]
        pricing = [ranking for ranking in found if ranking.track == "pricing"]
        if len(pricing) == 2:  # Without published runs, there is one board or there are at least three.
            joint, local = sorted(pricing, key=lambda ranking: ranking.board.timed)
            if len(local.standings) > 1:
                found.remove(joint)
                in_brief.append(joint)
            elif is_one_split:
                found.remove(local)
        in_full += found
    return in_full, in_brief


def _print_overview(summed_up: Overview, own: Collection[str]) -> None:
    console, tables = _console(), [summary.table for summary in summed_up.summaries]
    _print_heading("Overview", summed_up.facts)
    for summary in summed_up.summaries:
        title = f"{summary.group.title}. {summary.table.title}"
        _print_table(replace(summary.table, title=title), own, _NO_SMALL_PRINT)
        console.print(_facts_text(summary.facts))
    console.print()
    _print_notes(*dict.fromkeys(table.footnote for table in tables))
    if any(len(table.rows) > 1 for table in tables):
        _print_notes("Behind the best: a geometric mean over the splits. The page has the details.")


def _print_places(joint: Sequence[Ranking], own: Collection[str]) -> None:
    titles = split_titles(ranking.board.first.instance.split for ranking in joint)
    places = [
        (standing.solver.label, f"{rank} of {len(each.ranks)} on {titles[each.board.first.instance.split]}")
        for each in joint
        for standing, rank in each.ranks.items()
        if standing.solver.label in own
    ]
    if places:
        _console().print("\nAmong the published pricers, by iterations to target:")
    for label, found in grouped(places, lambda place: place[0]).items():
        _console().print(Text(printable(f"  {label} is number {', '.join(text for _, text in found)}.")))


def _print_failures(boards: Sequence[Board]) -> None:
    records = (run.record for board in boards if board.timed for run in board.runs)
    failed = [record for record in records if record.status in FAILURES]
    if failed:
        _console().print()
    for (label, status), runs in grouped(failed, lambda run: (run.solver.label, run.status)).items():
        line = (
            f"{label}: {status} in {counted(len(runs), 'run')}. On {runs[0].instance.name}: {runs[0].reason}"
        )
        _console().print(Text(printable(line), "red"))


def _print_heading(title: str, conditions: Facts) -> None:
    _console().print(Text.assemble("\n", (printable(title), "bold")), _facts_text(conditions), sep="\n")


def _facts_text(conditions: Facts) -> Text:
    return Text(printable(" ".join(f"{name}: {value}." for name, value in conditions)), "dim")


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


def _print_table(table: Table, own: Collection[str], least_brevity: int = 0) -> None:
    """Prints as much as fits. The last columns go before a figure is broken over two lines."""
    console, count = _console(), len(table.columns)
    unlimited = console.options.update_width(10_000)
    attempts = [(brevity, count) for brevity in range(least_brevity, _NO_PADDING + 1)]
    attempts += [(_NO_PADDING, fewer) for fewer in range(count - 1, _FEWEST_COLUMNS - 1, -1)]
    for brevity, columns in attempts:
        shown = _rich(table, own, brevity, columns)
        if console.measure(shown, options=unlimited).maximum <= console.width:
            break
    console.print(Text.assemble("\n", (printable(table.title), "bold")), shown, sep="")
    if cut := [column.title for column in table.columns[columns:] if not column.minor]:
        _print_notes(f"Only on the page, for lack of room: {', '.join(cut)}.")


def _print_notes(*notes: str) -> None:
    for note in filter(None, notes):
        _console().print(Text(printable(note)))


def _rich(table: Table, own: Collection[str], brevity: int, columns: int) -> RichTable:
    kept = [k for k, column in enumerate(table.columns[:columns]) if not (brevity and column.minor)]
    padding = (0, int(brevity < _NO_PADDING), 0, 0)
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding)
    for column in (table.columns[k] for k in kept):
        lines = [*column.lines, f"({column.unit})"] if column.unit else column.lines
        heading = Text("\n".join(map(printable, lines)))
        shown.add_column(heading, justify="right" if column.numeric else "left", overflow="fold")
    for row in table.rows:
        texts = []
        for k in kept:
            cell = row.cells[k]
            has_room = (
                brevity < _NO_SMALL_PRINT if table.columns[k].numeric else brevity < _NO_TAGS or row.partial
            )
            tags = [cell.detail] if cell.detail and has_room else []
            style = "red" if cell.alarming else "bold" if cell.best else ""
            mark = MISS if cell.misses else " " if table.has_misses(k) else ""
            if table.columns[k].title == "Solver" and row.solver in own:
                style, tags = "bold cyan", ["yours", *tags]
            small = f" ({', '.join(tags)})" if tags else ""
            texts.append(Text.assemble((printable(cell.text), style), mark, (printable(small), "dim")))
        shown.add_row(*texts)
    return shown


def _console() -> Console:
    console = Console(highlight=False)
    return console if console.is_terminal else Console(highlight=False, width=_WIDTH_OF_A_FILE)

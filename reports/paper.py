"""The folder `paper`: every table and chart as a file, named for what it holds."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from suite.reports.across_splits import across_splits
from suite.reports.boards import Board, side_by_side
from suite.reports.facts import Facts, facts, variant
from suite.reports.figure_files import write_figure
from suite.reports.ranking import Ranking
from suite.reports.report_page import View, solver_styles
from suite.reports.table_files import write_table

_LONGEST_PART = 60


def write_paper(views: Sequence[View], folder: Path) -> None:
    """Writes the tables as CSV, Markdown and LaTeX, and the charts as SVG and PDF.

    A split's first board is named for the split alone, and any other also for what sets it apart.
    """
    boards = [view.board for view in views]
    looks, taken = solver_styles(boards), set[str]()
    for view in views:
        split = view.board.first.instance.split
        stem = _new_stem(taken, split.partition("@")[0], view.variant or split.partition("@")[2])
        for table in (*view.leaderboards, *view.tests):
            write_table(table, folder / f"{stem}-{table.name}", _conditions([view.board]))
        for chart in view.charts:
            write_figure(chart, folder / f"{stem}-{chart.name}", looks)
    for track in ("pricing", "open"):
        groups = side_by_side([board for board in boards if board.track(track)])
        groups = [group for group in groups if len(group) > 1]
        for group in groups:
            table = across_splits([Ranking(board, track) for board in group])
            stem = _new_stem(taken, table.name, variant(group[0], [other[0] for other in groups]))
            write_table(table, folder / stem, _conditions(group))


def _new_stem(taken: set[str], name: str, distinction: str) -> str:
    """The plainest start of a file's name that is not taken yet, which it then is."""
    plain = _slug(name) or "instances"
    longer = f"{plain}-{_slug(distinction)}".strip("-")
    stem = plain if plain not in taken else longer
    numbered = (f"{longer}-{number}" for number in count(2))
    while stem in taken:
        stem = next(numbered)
    taken.add(stem)
    return stem


def _slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text[:_LONGEST_PART].lower()).strip("-")


def _conditions(boards: Sequence[Board]) -> Facts:
    """The facts for a caption. Where there is only one machine, its letter would say nothing."""
    found = dict(facts(boards))
    if boards[0].timed:
        found["Machine"] = boards[0].first.provenance.cpu
    return list(found.items())

"""One table of a track's scores on several splits, for a paper."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from suite.harness.metrics import Metric
from suite.reports.boards import grouped
from suite.reports.leaderboard import ratio_cell, score_cell
from suite.reports.ranking import Ranking
from suite.reports.tables import MISSING, Cell, Column, Row, Table

Cells = dict[str, Cell]
"""A split's part of a section, by solver."""


def across_splits(splits: Sequence[Ranking]) -> Table:
    """A column per split, and for each score a section with a row per solver."""
    metrics, labels = splits[0].metrics, _in_order(splits)
    sections = {
        Column(metric.title, metric.unit).heading: [_scores(split, metric) for split in splits]
        for metric in metrics
    }
    baselines = [baseline.solver.label for split in splits if (baseline := split.board.baseline)]
    for divisor in dict.fromkeys(baselines):
        sections[f"{metrics[0].title} ÷ {divisor}"] = [_ratios(split, divisor) for split in splits]
    rows = [
        Row([Cell(label), *(cells.get(label, MISSING) for cells in columns)], label, section=section)
        for section, columns in sections.items()
        for label in labels
        if any(label in cells for cells in columns)
    ]
    note = "In bold, the best and those that the paired tests cannot tell apart from it."
    if any(MISSING in row.cells for row in rows):
        note += " A dash means that runs are missing."
    return Table(
        f"{splits[0].track}-across-splits",
        f"{splits[0].track.capitalize()} track on {len(splits)} splits",
        [Column("Solver", numeric=False), *map(Column, _headings(splits))],
        rows,
        note,
    )


def _in_order(splits: Sequence[Ranking]) -> list[str]:
    """The solvers as they were chosen, or else by their mean rank on the splits that they completed."""
    selection = splits[0].board.selection
    if selection.solvers:
        return [selection.shown(label) for label in selection.solvers]
    ranks = grouped((pair for split in splits for pair in split.ranks.items()), lambda p: p[0].solver.label)
    return sorted(ranks, key=lambda label: (-len(ranks[label]), fmean(rank for _, rank in ranks[label])))


def _headings(splits: Sequence[Ranking]) -> list[str]:
    """The splits' names. Their versions are in the caption, unless the names need them to differ."""
    full = [split.board.first.instance.split for split in splits]
    short = [name.partition("@")[0] for name in full]
    return short if len(set(short)) == len(full) else full


def _scores(split: Ranking, metric: Metric) -> Cells:
    if not split.ranks:
        return {}
    best = (min if metric.shift else max)(split.ranks, key=lambda standing: standing.mean(metric))
    leaders = [best, *split.level_with(metric)[best]] if len(split.ranks) > 1 else []
    return {
        standing.solver.label: replace(score_cell(standing, metric), detail="", best=standing in leaders)
        for standing in split.ranks
    }


def _ratios(split: Ranking, label: str) -> Cells:
    baseline = split.board.baseline
    if baseline is None or baseline.solver.label != label:
        return {}
    others = [standing for standing in split.ranks if standing is not baseline]
    return {
        standing.solver.label: replace(ratio_cell(standing, baseline, split.metrics[0]), detail="")
        for standing in others
    }

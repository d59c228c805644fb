"""All splits at a glance."""

from collections.abc import Sequence
from statistics import fmean

from suite.harness.metrics import ITERATIONS, OBJECTIVE, TIME, TIME_TO_1_PERCENT
from suite.reports.boards import Board, Standing, grouped
from suite.reports.machine_names import short_name
from suite.reports.ranking import Ranking
from suite.reports.tables import MISSING, Cell, Column, Row, Table, number


def comparable(boards: Sequence[Board]) -> list[list[Board]]:
    """The boards in groups that differ only in their split. Sweeps have no part in the splits' mean rank."""

    def conditions(board: Board) -> tuple:
        first = board.first
        return first.protocol, first.engine, board.timed and board.machines[0], bool(first.instance.level)

    return list(grouped(boards, conditions).values())


def overview(boards: Sequence[Board], track: str) -> Table | None:
    """A row per solver and a column per split, in order of mean rank."""
    splits = [Ranking(board, track) for board in boards if board.track(track)]
    if not splits:
        return None
    ordered = []
    for label in sorted({standing.solver.label for split in splits for standing in split.standings}):
        standings = [split.board.standings.get(label) for split in splits]
        ranks = [split.ranks[e] for split, e in zip(splits, standings, strict=True) if e and e in split.ranks]
        partial, mean = len(ranks) < len(splits), fmean(ranks or [0])
        cells = [_cell(split, e) if e else MISSING for split, e in zip(splits, standings, strict=True)]
        row = Row([MISSING if partial else Cell(f"{mean:.1f}", mean), Cell(label), *cells], label, partial)
        ordered.append(((-len(ranks), mean), row))
    metric, timed = splits[0].metrics[0], boards[0].timed
    below = "the time on each machine, which does not compare across machines"
    if timed:
        below = "iterations to target and objective at 60" if track == "pricing" else "time to within 1%"
    unit = " in seconds" if timed else ""
    tint = " The stronger the tint, the nearer to the best." if len(ordered) > 1 else ""
    return Table(
        f"overview-{track}",
        f"{track.capitalize()} track: {metric.title.lower()}{unit}",
        [
            Column("Mean rank"),
            Column("Solver", numeric=False),
            *(Column(split.board.first.instance.split) for split in splits),
        ],
        [row for _, row in sorted(ordered, key=lambda pair: pair[0])],
        f"In small print, {below}.{tint}",
    )


def _cell(split: Ranking, standing: Standing) -> Cell:
    metric = split.metrics[0]
    value, rank = standing.mean(metric), split.ranks.get(standing)
    misses = standing.misses(metric)
    if rank is None:
        return Cell(
            number(value), detail=f"ran {len(standing.by_problem)} of {split.instances}", misses=misses
        )
    if not split.board.timed:
        parts = standing.parts(lambda record: short_name(record.provenance.machine))
        detail = "; ".join(f"{number(part.mean(TIME))} s ({name})" for name, part in list(parts.items())[:2])
    elif split.track == "open":
        detail = f"{number(standing.mean(TIME_TO_1_PERCENT))} s"
    else:
        detail = f"{standing.mean(ITERATIONS):.0f} it, {standing.mean(OBJECTIVE):.0f}%"
    shift, contested = metric.shift or 0, len(split.ranks) > 1
    nearness = (split.standings[0].mean(metric) + shift) / (value + shift)
    return Cell(
        number(value),
        value,
        detail=detail,
        best=rank == 1 and contested,
        shade=nearness if contested else 0.0,
        misses=misses,
    )

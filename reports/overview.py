"""All splits at a glance: a table for each group of splits and track."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from statistics import geometric_mean

from suite.harness.metrics import FAILURES, ITERATIONS, OBJECTIVE, TIME, TIME_TO_1_PERCENT
from suite.reports.boards import Board, Standing, side_by_side
from suite.reports.facts import Facts, facts, variant
from suite.reports.machine_names import short_name
from suite.reports.ranking import Ranking
from suite.reports.split_view import GROUPS, Group, group_of, nodes_of, split_titles
from suite.reports.tables import MISS, MISSING, Cell, Column, Row, Table, number


@dataclass(frozen=True)
class Summary:
    """One track on splits that ran under the same conditions."""

    group: Group
    table: Table
    facts: Facts
    """The conditions that not all of the overview's tables share."""


@dataclass(frozen=True)
class Overview:
    """The tables, and the conditions that hold for all of them."""

    facts: Facts
    summaries: list[Summary]


def overview(splits: Sequence[Ranking]) -> Overview | None:
    """None if the rankings are all of one split, whose own tables then say it all."""
    titles = split_titles(split.board.first.instance.split for split in splits)
    if len(titles) < 2:
        return None
    summaries: list[Summary] = []
    for group in GROUPS:
        members = [split for split in splits if group_of(split.board) == group]
        tracks = [_tables([s for s in members if s.track == track], titles) for track in ("pricing", "open")]
        # Each track's main table comes before those under other conditions.
        for table, conditions in filter(None, chain.from_iterable(zip_longest(*tracks))):
            summaries.append(
                Summary(group, replace(table, name=f"overview-{len(summaries) + 1}"), conditions)
            )
    _runs, *conditions = summaries[0].facts
    shared = [fact for fact in conditions if all(fact in other.facts for other in summaries)]
    return Overview(
        shared, [replace(s, facts=[fact for fact in s.facts if fact not in shared]) for s in summaries]
    )


def _tables(splits: Sequence[Ranking], titles: Mapping[str, str]) -> list[tuple[Table, Facts]]:
    """One track's table under each set of conditions, with those conditions."""
    rankings = {split.board: split for split in splits}
    parts, tables = side_by_side(list(rankings)), []
    for boards in parts:
        own = [rankings[board] for board in boards]
        table = summary_table(own, titles)
        if distinction := variant(boards[0], [part[0] for part in parts]):
            table = replace(table, title=f"{table.title} ({distinction[0].lower()}{distinction[1:]})")
        of_track = [Board([run for each in split.standings for run in each.runs]) for split in own]
        tables.append((table, facts(of_track)[1:]))
    return tables


def summary_table(splits: Sequence[Ranking], titles: Mapping[str, str]) -> Table:
    """A row per solver and a column per split, in order of how far each is behind the best."""
    labels = sorted({standing.solver.label for split in splits for standing in split.standings})
    rows = [row for _, row in sorted((_row(splits, label) for label in labels), key=lambda pair: pair[0])]
    columns = [Column("Behind the best"), Column("Solver", numeric=False)]
    columns += [Column(titles[s.board.first.instance.split], about=nodes_of(s.board)) for s in splits]
    if len(rows) == 1:
        columns, rows = columns[1:], [replace(rows[0], cells=rows[0].cells[1:])]
    track, timed = splits[0].track, splits[0].board.timed
    if not timed:
        small_print = "the time on each machine, which does not compare across machines"
    elif track == "pricing":
        small_print = f"{ITERATIONS.title} and {OBJECTIVE.title}".lower()
    else:
        small_print = TIME_TO_1_PERCENT.title.lower()
    title = f"{track.capitalize()} track: {'seconds' if timed else 'iterations'} to target"
    return Table("overview", title, columns, rows, f"In small print, what went wrong, or else {small_print}.")


def _row(splits: Sequence[Ranking], label: str) -> tuple[tuple[int, float], Row]:
    """A solver's row, after what it is sorted by. One that lacks a split or an instance comes last."""
    standings = {split: split.board.standings[label] for split in splits if label in split.board.standings}
    cells = [_cell(split, standings[split]) if split in standings else MISSING for split in splits]
    factors = [_factor(split, standing) for split, standing in standings.items() if standing in split.ranks]
    mean, partial = geometric_mean(factors or [1]), len(factors) < len(splits)
    wins = sum(cell.best for cell in cells)
    behind = Cell(
        f"{number(mean)}\N{MULTIPLICATION SIGN}",
        mean,
        detail=f"first on {wins}" if wins else "",
        misses=sum(standing.misses(split.metrics[0]) for split, standing in standings.items()),
    )
    has_score = not partial and any(map(_ever_reached, standings.values()))
    return (-len(factors), mean), Row([behind if has_score else MISSING, Cell(label), *cells], label, partial)


def _ever_reached(standing: Standing) -> bool:
    """If not, its score is the budget, which says nothing of the solver."""
    return any(run.reached for run in standing.runs)


def _factor(split: Ranking, standing: Standing) -> float:
    """Its score over the best. The shift keeps a millisecond on a tiny network from counting as double."""
    metric = split.metrics[0]
    shift = metric.shift or 0
    return (standing.mean(metric) + shift) / (split.standings[0].mean(metric) + shift)


def _cell(split: Ranking, standing: Standing) -> Cell:
    metric, runs = split.metrics[0], len(standing.runs)
    value, rank = standing.mean(metric), split.ranks.get(standing)
    failures = Counter(run.status for run in standing.runs if run.status in FAILURES)
    missed = sum(not run.reached and run.status not in FAILURES for run in standing.runs)
    mishaps = [*failures.most_common(), *([("missed", missed)] if missed else [])]
    counts = ", ".join(f"{count} of {runs} {what}" for what, count in mishaps)
    if _ever_reached(standing):
        detail = counts or _small_print(split, standing)
        cell = Cell(number(value), value, detail=detail, misses=standing.misses(metric))
        if rank and len(split.ranks) > 1:
            cell = replace(cell, best=rank == 1, shade=1 / _factor(split, standing))
    else:
        commonest, count = max(mishaps, key=lambda mishap: mishap[1])
        cell = Cell(commonest, value, detail=f"{count} of {runs}" if count == runs else counts)
    if rank is None:
        cell = replace(cell, value=None, detail=f"ran {len(standing.by_problem)} of {split.instances}")
    return replace(cell, alarming=bool(failures))


def _small_print(split: Ranking, standing: Standing) -> str:
    if not split.board.timed:
        parts = standing.parts(lambda record: short_name(record.provenance.machine))
        return "; ".join(f"{number(part.mean(TIME))} s ({name})" for name, part in list(parts.items())[:2])
    if split.track == "open":
        mark = MISS if standing.misses(TIME_TO_1_PERCENT) else ""
        return f"{number(standing.mean(TIME_TO_1_PERCENT))} s{mark}"
    return f"{standing.mean(ITERATIONS):.0f} it, {standing.mean(OBJECTIVE):.0f}%"

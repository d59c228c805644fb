"""The tables and sentences of one board."""

from dataclasses import replace
from itertools import groupby

from suite.harness.metrics import FAILURES, ITERATIONS, SETS, TIME, Metric
from suite.harness.statistics import instances_needed
from suite.instances.errors import counted
from suite.reports.boards import PUBLISHED, Standing
from suite.reports.machine_names import time_heading
from suite.reports.ranking import Ranking
from suite.reports.tables import MISSING, Cell, Column, Row, Table, estimate_cell, number

_MOST_MACHINE_COLUMNS = 3
Field = tuple[Column, list[Cell]]


def leaderboard(ranking: Ranking) -> Table:
    """The ranked table of one track."""
    board, standings, ranks = ranking.board, ranking.standings, ranking.ranks
    fields: list[Field] = [
        (Column("Rank"), [Cell(str(ranks[e]), ranks[e]) if e in ranks else MISSING for e in standings]),
        (Column("Solver", numeric=False), [_solver(ranking, standing) for standing in standings]),
        (Column("Reached", "%", more_is_better=True), [_reached(standing) for standing in standings]),
        *(_scores(ranking, metric) for metric in ranking.metrics),
        *([] if board.timed else _times_apart(ranking)),
    ]
    if ITERATIONS in ranking.metrics and board.first.protocol.columns > 1:
        beside_iterations = [column.title for column, _ in fields].index(ITERATIONS.title) + 1
        fields.insert(beside_iterations, _scores(ranking, SETS))
    if baseline := board.baseline:
        shared = (TIME, ITERATIONS) if baseline.solver.track == "pricing" else (TIME,)
        for metric in (m for m in ranking.metrics if m in shared):
            fields += _ratios(ranking, metric, baseline)
    if len(standings) > 1:
        level = ranking.level_with(ranking.metrics[0])
        cells = [_places(ranking, standing, level[standing]) for standing in standings]
        fields.append((Column("Level with", numeric=False), cells))
    columns, cells_by_column = zip(*fields, strict=True)
    rows = [
        Row(cells, standing.solver.label, partial=standing not in ranks)
        for standing, *cells in zip(standings, *cells_by_column, strict=True)
    ]
    title = f"{ranking.track.capitalize()} track, ranked by {ranking.metrics[0].title.lower()}"
    return Table(ranking.track, title, columns, rows, _verdict(ranking))


def paired_tests(ranking: Ranking) -> Table:
    """For every metric, the solvers that each solver cannot be told apart from."""
    levels = [ranking.level_with(metric) for metric in ranking.metrics]
    rows = []
    for standing in ranking.standings:
        names = [", ".join(other.solver.label for other in level[standing]) or "-" for level in levels]
        rows.append(Row([Cell(text) for text in (standing.solver.label, *names)], standing.solver.label))
    return Table(
        f"{ranking.track}-ties",
        f"{ranking.track.capitalize()} track: who cannot be told apart from whom",
        [Column(title, numeric=False) for title in ("Solver", *(m.title for m in ranking.metrics))],
        rows,
        "Sign-flip tests on paired instances, at 5% after Holm's correction over all pairs of solvers. A "
        "lead must also hold when a run that a budget stopped is charged only what it used.",
    )


def _solver(ranking: Ranking, standing: Standing) -> Cell:
    solver, ran = standing.solver, len(standing.by_problem)
    failed = sum(run.status in FAILURES for run in standing.runs)
    exact_calls = sum(run.record.exact_calls for run in standing.runs) / len(standing.runs)
    flags = {flag for run in standing.runs for flag in run.record.flags}
    tags = {
        "learned": solver.learned,
        f"{len(standing.trainings)} training seeds": len(standing.trainings) > 1,
        "own LP": solver.solves_lp,
        f"{number(exact_calls)} exact calls a run": exact_calls,
        f"ran {ran} of {ranking.instances} instances": ran < ranking.instances,
        f"{failed} failed": failed,
    } | {flag: flag != PUBLISHED or not ranking.board.timed for flag in sorted(flags)}
    return Cell(solver.label, detail=", ".join(tag for tag, applies in tags.items() if applies))


def _reached(standing: Standing) -> Cell:
    hits, runs = sum(run.reached for run in standing.runs), len(standing.runs)
    shown = min(round(100 * hits / runs), 100 if hits == runs else 99)
    return Cell(str(shown), 100 * hits / runs, detail=f"{hits}/{runs}")


def score_cell(standing: Standing, metric: Metric) -> Cell:
    """A solver's score with its interval."""
    return estimate_cell(standing.aggregate(metric), standing.misses(metric))


def score_cells(ranking: Ranking, metric: Metric) -> dict[Standing, Cell]:
    """Every solver's score, with the best of the ranked ones set off."""
    cells = {standing: score_cell(standing, metric) for standing in ranking.standings}
    ranked = {cells[standing].value or 0.0 for standing in ranking.ranks}
    best = (min if metric.shift else max)(ranked) if len(ranked) > 1 else None
    return {standing: replace(cell, best=cell.value == best) for standing, cell in cells.items()}


def _scores(ranking: Ranking, metric: Metric) -> Field:
    column = Column(metric.title, metric.unit, more_is_better=not metric.shift)
    return column, list(score_cells(ranking, metric).values())


def _times_apart(ranking: Ranking) -> list[Field]:
    parts = [standing.parts(lambda record: record.provenance.machine) for standing in ranking.standings]
    times = [{machine: score_cell(part, TIME) for machine, part in own.items()} for own in parts]
    if len(ranking.board.machines) > _MOST_MACHINE_COLUMNS:
        return [(Column("Time by machine", TIME.unit), [_span(list(own.values())) for own in times])]
    return [
        (
            Column(time_heading(machine), TIME.unit),
            [own.get(machine, MISSING) for own in times],
        )
        for machine in ranking.board.machines
    ]


def _span(times: list[Cell]) -> Cell:
    ordered = sorted(times, key=lambda time: time.value or 0)
    misses = sum(time.misses for time in times)
    return Cell(
        f"{ordered[0].text} to {ordered[-1].text}", detail=counted(len(times), "machine"), misses=misses
    )


def _ratios(ranking: Ranking, metric: Metric, baseline: Standing) -> list[Field]:
    title, minor = f"{metric.title.split()[0]} ÷ {baseline.solver.label}", metric is not ranking.metrics[0]
    penalised = [ratio_cell(standing, baseline, metric) for standing in ranking.standings]
    both = [standing.ratio(baseline, metric, solved_only=True) for standing in ranking.standings]
    solved = [replace(estimate_cell(r), detail=f"on {r.count}") if r else MISSING for r in both]
    if baseline in ranking.standings:
        place = ranking.standings.index(baseline)
        penalised[place] = solved[place] = Cell("1", 1)
    return [(Column(title, minor=minor), penalised), (Column(title, "both solved", minor=True), solved)]


def ratio_cell(standing: Standing, baseline: Standing, metric: Metric) -> Cell:
    """A solver's score over the baseline's, which holds the misses of both."""
    misses = standing.misses(metric, baseline) + baseline.misses(metric, standing)
    return estimate_cell(standing.ratio(baseline, metric), misses)


def _places(ranking: Ranking, own: Standing, others: list[Standing]) -> Cell:
    if not others:
        return MISSING
    ranks = sorted({ranking.ranks[other] for other in (own, *others) if other in ranking.ranks})
    stretches = [[rank for _, rank in part] for _, part in groupby(enumerate(ranks), lambda p: p[1] - p[0])]
    places = [f"#{s[0]}" if len(s) == 1 else f"#{s[0]}\N{EN DASH}{s[-1]}" for s in stretches]
    if any(other not in ranking.ranks for other in others):
        places.append("unranked")
    return Cell(", ".join(places))


def _verdict(ranking: Ranking) -> str:
    ranked = list(ranking.ranks)
    if len(ranked) < 2:
        return ""
    if not any(run.reached for standing in ranked for run in standing.runs):
        return "No run reached the target."
    first, instances = ranked[0].solver.label, counted(ranking.instances, "instance")
    if ranking.instances < (needed := instances_needed(len(ranking.standings))):
        return f"{first} is first, but these solvers cannot be told apart on fewer than {needed} instances."
    level = [e.solver.label for e in ranking.level_with(ranking.metrics[0])[ranked[0]] if e in ranking.ranks]
    if not level:
        return f"{first} is first, and the paired tests on {instances} set it apart from the rest."
    others = " or ".join(filter(None, (", ".join(level[:-1]), level[-1])))
    others = "any other solver" if len(level) == len(ranked) - 1 > 1 else others
    return f"{first} is first, but on {instances} it cannot be told apart from {others}."

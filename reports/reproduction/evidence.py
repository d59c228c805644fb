"""The tests that the paper's claims are put to, each of which words its own figures."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, median

from suite.harness.metrics import ITERATIONS, OBJECTIVE, TIME, Metric
from suite.harness.statistics import paired_ratio
from suite.reports.boards import Board
from suite.reports.comparisons import savings
from suite.reports.reproduction import printed
from suite.reports.reproduction.verdicts import Finding, all_of, below_zero, however_charged, mostly
from suite.reports.selection import BASELINE
from suite.reports.tables import number

HEURISTICS = ("random", "greedy", "mrc")
Scope = Mapping[str, Board | None]
"""The boards that a claim speaks of, by name. None is one without runs."""


def reaches(scope: Scope, rl: str) -> Finding:
    """Whether it reaches the target on most instances."""
    if lacking := _lacking(scope, rl):
        return lacking
    solved = [key in board.standings[rl].solved for board in _boards(scope) for key in board.problems]
    return mostly(solved, f"RL gets there on {sum(solved)} of {len(solved)}")


def fewer(
    scope: Scope, one: str, other: str, metric: Metric, factor: float = 1, wording: str = ""
) -> Finding:
    """Whether one solver's score is below `factor` times the other's. `wording` has {} for their ratio."""
    if lacking := _lacking(scope, one, other):
        return lacking
    what = metric.title.split()[0].lower()
    wording = wording or f"{_name(one)} takes {{}} times the {what} of {_name(other)}"

    def test(scoring: Metric) -> Finding:
        pairs = _pairs(scope, one, other, scoring)
        ratio = paired_ratio(pairs, scoring.shift or 0)
        figures = wording.format(f"{ratio.value:.2f}") if ratio else f"{_name(other)} takes no {what}"
        return below_zero([own - theirs - math.log(factor) for own, theirs in pairs], figures)

    return however_charged(test, metric)


def saves_between(scope: Scope, rl: str, least: float, most: float) -> Finding:
    """Whether most savings of time lie in this range. The median tells on which side the others lie."""
    if lacking := _lacking(scope, rl, BASELINE):
        return lacking

    def test(scoring: Metric) -> Finding:
        standings = [board.standings for board in _boards(scope)]
        saved = [share for own in standings for share in savings(own[rl], own[BASELINE], scoring)]
        inside = [least <= share <= most for share in saved]
        figures = f"{sum(inside)} of {len(saved)} are in that range, and the median saving is"
        return mostly(inside, f"{figures} {median(saved):z.0f}%")

    return however_charged(test, TIME)


def steadier(scope: Scope, rl: str) -> Finding:
    """Whether its iterations lie nearer to their split's median than those of the baseline do."""
    if lacking := _lacking(scope, rl, BASELINE):
        return lacking

    def distances(label: str, scoring: Metric) -> list[float]:
        found = []
        for board in _boards(scope):
            means = board.standings[label].means(scoring)
            counts = [scoring.unscaled(means[key]) for key in board.problems]
            found += [abs(amount - median(counts)) for amount in counts]
        return found

    def test(scoring: Metric) -> Finding:
        ours, theirs = distances(rl, scoring), distances(BASELINE, scoring)
        figures = (
            f"On average RL is {number(fmean(ours))} iterations from its median on the split, and MWIS "
            f"{number(fmean(theirs))}"
        )
        return below_zero([own - other for own, other in zip(ours, theirs, strict=True)], figures)

    return however_charged(test, ITERATIONS)


def best_objective(scope: Scope, rl: str) -> Finding:
    """Whether it leads every other solver. The evidence is that against its strongest rival."""
    rivals = (BASELINE, *HEURISTICS)
    if lacking := _lacking(scope, rl, *rivals):
        return lacking
    leads, parts = {}, {}
    for other in rivals:
        differences = [theirs - own for own, theirs in _pairs(scope, rl, other, OBJECTIVE)]
        leads[other] = lead = -fmean(differences)
        figures = (
            f"On {', '.join(scope)}, RL is {abs(lead):.1f}% of the reference "
            f"{'behind' if lead < 0 else 'ahead of'} {_name(other)}, its strongest rival"
        )
        parts[other] = below_zero(differences, figures)
    return Finding(all_of(list(parts.values())).verdict, parts[min(rivals, key=leads.__getitem__)].evidence)


def _lacking(scope: Scope, *solvers: str) -> Finding | None:
    """No part speaks for the whole, so a claim has no verdict until all of its scope has runs."""
    names = [name for name, board in scope.items() if not (board and board.standings.keys() >= set(solvers))]
    return Finding("not run", lacking=tuple(names)) if names else None


def _boards(scope: Scope) -> list[Board]:
    return [board for board in scope.values() if board]


def _pairs(scope: Scope, one: str, other: str, metric: Metric) -> Sequence[tuple[float, float]]:
    return [pair for b in _boards(scope) for pair in b.standings[one].pairs(b.standings[other], metric)]


def _name(label: str) -> str:
    """What the paper calls it."""
    return printed.SOLVERS[label.partition(":")[0]]

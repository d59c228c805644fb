"""The paper's claims, each put to a test on our runs."""

import math
from collections.abc import Sequence
from statistics import fmean, median

from suite.harness.metrics import ITERATIONS, OBJECTIVE, TIME, Metric
from suite.harness.statistics import paired_ratio
from suite.instances.generation.splits import PAPER_SPLITS
from suite.reports.boards import Board, grouped
from suite.reports.comparisons import savings
from suite.reports.reproduction import printed
from suite.reports.reproduction.experiments import MODELS, Experiments
from suite.reports.reproduction.verdicts import NOT_RUN, Finding, all_of, at_least, below_zero, mostly
from suite.reports.selection import BASELINE
from suite.reports.tables import Cell, Column, Row, Table, number

MARGIN = 1.16
"""The paper's "within 16%". We also read its "almost on the same level" as this."""
POWERS = (0.5, 1, 2, 4)
HEURISTICS = ("random", "greedy", "mrc")


def claims(experiments: Experiments) -> Table:
    """A row per claim: where the paper makes it, the verdict under our set-up, and the evidence."""
    every, large = experiments.boards(*PAPER_SPLITS), experiments.boards("random-large", "grid-large")
    random_large = [board.standings for board in experiments.boards("random-large")]
    saved = [share for own in random_large for share in savings(own["rl"], own[BASELINE])]
    solved = [key in board.standings["rl"].solved for board in every for key in board.problems]
    sizes, powers = _levels(experiments, "size-sweep"), _levels(experiments, "power-sweep")
    medium = MODELS["medium"]
    findings = {
        "RL gets within 10% of the optimum on most instances (abstract).": mostly(solved),
        "MWIS needs fewer iterations than Random, Greedy and MRC (IV-A).": all_of(
            {f"against {other}": _fewer(every, BASELINE, other, ITERATIONS) for other in HEURISTICS}
        ),
        "Over all splits, RL takes less time than MWIS (IV-B).": _fewer(every, "rl", BASELINE, TIME),
        "On large instances, RL takes less time than MWIS (IV-B).": _fewer(large, "rl", BASELINE, TIME),
        "On random-large, most of RL's time savings are between 15% and 37% (IV-B).": _mostly_between(
            saved, 15, 37
        ),
        "On large instances, RL needs fewer iterations than MWIS (IV-C).": _fewer(
            large, "rl", BASELINE, ITERATIONS
        ),
        "On large instances, RL's iterations vary less than those of MWIS (IV-C).": _steadier(large),
        "RL has the best objective after 60 iterations in most scenarios (IV-D).": at_least(
            2, {split: _best_objective(experiments.boards(split)) for split in printed.OBJECTIVES}
        ),
        "On 200 nodes, the medium model needs at most 16% more iterations than the large one (IV-E).": _fewer(
            sizes.get(200, []), medium, MODELS["large"], ITERATIONS, MARGIN
        ),
        "Trained at 1 mW, RL needs at most 16% more iterations than MWIS at each power (IV-E).": all_of(
            {f"{mw} mW": _fewer(powers.get(mw, []), medium, BASELINE, ITERATIONS, MARGIN) for mw in POWERS}
        ),
    }
    rows = [
        Row([Cell(claim), Cell(found.verdict, best=True), Cell(found.evidence)])
        for claim, found in findings.items()
    ]
    note = (
        "Verdicts hold for our set-up only. Each comes from paired tests over instances at 5%, with misses "
        "at the full budget: supported if the claim is shown, not supported if its opposite is."
    )
    columns = [Column(title, numeric=False) for title in ("Claim", "Verdict", "Evidence")]
    return Table("claims", "The paper's claims", columns, rows, note)


def _levels(experiments: Experiments, sweep: str) -> dict[float, list[Board]]:
    runs = [run for board in experiments.boards(sweep) for run in board.runs]
    levels = grouped(runs, lambda run: (run.record.instance.level or ("", 0.0))[1])
    return {level: [Board(levels[level])] for level in sorted(levels)}


def _pairs(boards: Sequence[Board], one: str, other: str, metric: Metric) -> list[tuple[float, float]]:
    return [pair for board in boards for pair in board.standings[one].pairs(board.standings[other], metric)]


def _fewer(boards: Sequence[Board], one: str, other: str, metric: Metric, factor: float = 1) -> Finding:
    pairs = _pairs(boards, one, other, metric)
    ratio = paired_ratio(pairs, metric.shift or 0)
    figures = f"ratio {ratio.value:.2f}" if ratio else "no ratio"
    return below_zero([own - theirs - math.log(factor) for own, theirs in pairs], figures)


def _mostly_between(saved: Sequence[float], least: float, most: float) -> Finding:
    """The median tells a reader on which side the others lie."""
    if not saved:
        return NOT_RUN
    found = mostly([least <= share <= most for share in saved])
    return Finding(found.verdict, f"{found.evidence}; the median saving is {median(saved):z.0f}%")


def _steadier(boards: Sequence[Board]) -> Finding:
    def distances(label: str) -> list[float]:
        found = []
        for board in boards:
            means = board.standings[label].means(ITERATIONS)
            counts = [ITERATIONS.unscaled(means[key]) for key in board.problems]
            found += [abs(amount - median(counts)) for amount in counts]
        return found

    ours, theirs = distances("rl"), distances(BASELINE)
    if not ours:
        return NOT_RUN
    figures = f"mean distance from the median {number(fmean(ours))} against {number(fmean(theirs))}"
    return below_zero([own - other for own, other in zip(ours, theirs, strict=True)], figures)


def _best_objective(boards: Sequence[Board]) -> Finding:
    if not boards:
        return NOT_RUN
    leads = {
        other: [theirs - own for own, theirs in _pairs(boards, "rl", other, OBJECTIVE)]
        for other in (BASELINE, *HEURISTICS)
    }
    parts = {
        other: below_zero(lead, f"{-fmean(lead):+z.1f} points against {other}")
        for other, lead in leads.items()
    }
    return Finding(all_of(parts).verdict, parts[max(leads, key=lambda other: sum(leads[other]))].evidence)

"""The paper's claims, each put to a test on our runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from suite.harness.metrics import ITERATIONS, TIME
from suite.instances.generation.splits import PAPER_SPLITS
from suite.reports.boards import Board
from suite.reports.reproduction import printed
from suite.reports.reproduction.evidence import (
    HEURISTICS,
    Scope,
    best_objective,
    fewer,
    reaches,
    saves_between,
    steadier,
)
from suite.reports.reproduction.experiments import Experiments
from suite.reports.reproduction.readings import READINGS, Reading
from suite.reports.reproduction.verdicts import Finding, all_of, at_least
from suite.reports.selection import BASELINE
from suite.reports.tables import Cell, Column, Row, Table

MARGIN = 1.16
"""The paper's "within 16%". We also read its "almost on the same level" as this."""
POWERS = (0.5, 1, 2, 4)
EXHIBITS = {
    "table-1": "Table I",
    "table-2-within-10": "Table II",
    "table-3": "Table III",
    "figure-3": "Figure 3",
    "figure-4a": "Figure 4a",
    "figure-4b": "Figure 4b",
}
"""The tables and figures that claims rest on, by their address in the page."""


@dataclass(frozen=True)
class Claim:
    """What the paper says and where, one of `EXHIBITS`, and what we find."""

    text: str
    exhibit: str
    findings: dict[str, Finding]
    """By the title of the reading of RL. One that holds whatever the reading has an empty title."""


def claims(experiments: Experiments) -> list[Claim]:
    """The claims in the paper's order."""

    def on(*splits: str) -> Scope:
        return {split: experiments.standard.get(split) for split in splits}

    every, large = on(*PAPER_SPLITS), on("random-large", "grid-large")
    return [
        _of_rl(
            "RL gets within 10% of the optimum on most instances (abstract).",
            "table-1",
            lambda rl: reaches(every, rl.solver()),
        ),
        Claim(
            "MWIS needs fewer iterations than Random, Greedy and MRC (IV-A).",
            "table-2-within-10",
            {"": all_of([fewer(every, BASELINE, other, ITERATIONS) for other in HEURISTICS])},
        ),
        _of_rl(
            "Over all splits, RL takes less time than MWIS (IV-B).",
            "table-1",
            lambda rl: fewer(every, rl.solver(), BASELINE, TIME),
        ),
        _of_rl(
            "On large instances, RL takes less time than MWIS (IV-B).",
            "table-1",
            lambda rl: fewer(large, rl.solver(), BASELINE, TIME),
        ),
        _of_rl(
            "On random-large, most of RL's time savings are between 15% and 37% (IV-B).",
            "figure-3",
            lambda rl: saves_between(on("random-large"), rl.solver(), 15, 37),
        ),
        _of_rl(
            "On large instances, RL needs fewer iterations than MWIS (IV-C).",
            "table-2-within-10",
            lambda rl: fewer(large, rl.solver(), BASELINE, ITERATIONS),
        ),
        _of_rl(
            "On large instances, RL's iterations vary less than those of MWIS (IV-C).",
            "table-2-within-10",
            lambda rl: steadier(large, rl.solver()),
        ),
        _of_rl(
            "RL has the best objective after 60 iterations in most scenarios (IV-D).",
            "table-3",
            lambda rl: at_least(2, [best_objective(on(split), rl.solver()) for split in printed.OBJECTIVES]),
        ),
        _of_rl(
            "On 200 nodes, the medium model needs at most 16% more iterations than the large one (IV-E).",
            "figure-4a",
            lambda rl: _across_sizes(experiments, rl),
        ),
        _of_rl(
            "Trained at 1 mW, RL needs at most 16% more iterations than MWIS at each power (IV-E).",
            "figure-4b",
            lambda rl: all_of([_at_power(experiments, rl, power) for power in POWERS]),
        ),
    ]


def claims_table(found: Sequence[Claim]) -> Table:
    """A row per claim and reading."""
    rows = [
        Row(
            [
                Cell(claim.text),
                Cell(finding.verdict, best=True),
                Cell(" ".join(finding.sentences)),
                Cell(reading or "-"),
                Cell(EXHIBITS[claim.exhibit]),
            ]
        )
        for claim in found
        for reading, finding in claim.findings.items()
    ]
    note = (
        "Verdicts hold for our set-up only. Each comes from paired tests over instances at 5%, with misses "
        "at the full budget: supported if the claim is shown, not supported if its opposite is. Ratios are "
        "of geometric means. RL with greedy search is the paper's literal algorithm."
    )
    columns = [Column(title, numeric=False) for title in ("Claim", "Verdict", "Evidence", "RL with", "See")]
    return Table("claims", "The paper's claims", columns, rows, note)


def _of_rl(text: str, exhibit: str, test: Callable[[Reading], Finding]) -> Claim:
    findings = {reading.title: test(reading) for reading in READINGS}
    first, *others = findings.values()
    neither_ran = first.verdict == "not run" and all(other == first for other in others)
    return Claim(text, exhibit, {"": first} if neither_ran else findings)


def _across_sizes(experiments: Experiments, rl: Reading) -> Finding:
    scope = {"the 200-node networks of size-sweep": _level(experiments, "size-sweep", 200)}
    wording = "The medium model takes {} times the iterations of the large one"
    return fewer(scope, rl.solver("medium"), rl.solver("large"), ITERATIONS, MARGIN, wording)


def _at_power(experiments: Experiments, rl: Reading, power: float) -> Finding:
    scope = {"power-sweep": _level(experiments, "power-sweep", power)}
    wording = f"At {power} mW, RL takes {{}} times the iterations of MWIS"
    return fewer(scope, rl.solver("medium"), BASELINE, ITERATIONS, MARGIN, wording)


def _level(experiments: Experiments, sweep: str, level: float) -> Board | None:
    runs = [run for board in experiments.boards(sweep) for run in board.runs]
    runs = [run for run in runs if run.record.instance.level and run.record.instance.level[1] == level]
    return Board(runs) if runs else None

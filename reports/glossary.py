"""The terms in a report's tables, explained. A view lists those that it uses, and the last view all."""

from collections.abc import Iterable
from dataclasses import dataclass

from suite.harness.protocol import CHECKPOINT, CLOSE
from suite.reports.tables import Table
from suite.solvers.base import MOST_REPEATS


@dataclass(frozen=True)
class Term:
    """It is in use wherever a table holds one of its `cues`, or else its name."""

    name: str
    meaning: str
    cues: tuple[str, ...] = ()


COLUMNS = (
    Term(
        "Behind the best",
        "On each split, the solver's score over the best one, with the shift added to both; then the "
        "geometric mean over the splits. 1 is first everywhere, and 2 is typically twice the best.",
    ),
    Term("Reached", "The share of runs that met the target within the budget. An invalid run meets nothing."),
    Term(
        "Time and iterations to target",
        "Shifted geometric means (shifts 0.01 s and 1 iteration). A miss counts at the full budget, and † "
        "marks a score that holds one. Iteration 0 is the master on the initial sets.",
        ("to target",),
    ),
    Term(
        "Time to within 1%",
        f"The time until a verified solution has {CLOSE:.0%} of the reference, averaged in the same way. It "
        "breaks ties in the open track.",
        ("to within 1%",),
    ),
    Term(
        "Sets to target",
        "Where an iteration may add several sets: the new ones until the target, averaged in the same way.",
    ),
    Term(
        f"Objective at {CHECKPOINT}",
        f"The throughput after {CHECKPOINT} iterations; on a leaderboard, its mean share of the reference. A "
        "run that ended earlier keeps its last verified objective.",
        (f"bjective at {CHECKPOINT}",),
    ),
    Term(
        "÷ baseline",
        "The solver's mean divided by that of the baseline, which is exact pricing unless another was "
        "chosen, both over the instances that the two share. Below 1 is better. “Both solved” keeps only the "
        "instances on which every run of both reached the target, and says how many there are.",
        ("÷",),
    ),
    Term(
        "Level with",
        "The ranks that a solver cannot be told apart from: a sign-flip test on paired instances, at 5% "
        "after Holm's correction over all pairs in the table. A lead must also hold when a run that one "
        "budget stopped is charged only what it used of the other. It means too little evidence, not "
        "equality.",
    ),
    Term("Claimed bound", "The solver's own last upper bound on the optimum, which is not scored."),
)

TAGS = (
    Term("learned", "The solver declares that it was trained, or learns during the run."),
    Term(
        "own LP",
        "It declares that it solves a linear or integer program of its own. That can buy iterations with "
        "time, so read the two together.",
    ),
    Term("exact calls", "How often a pricer run with +exact fell back on the exact search."),
    Term("training seeds", "The row averages several models that were trained in the same way."),
    Term("published", "The runs came with linksched, and were made on another machine."),
    Term("new-best", "A run found a verified solution above the reference. It is still scored against it."),
    Term("above-bound", "It is above the proven bound too: an error of linksched, or of the instance file."),
    Term("multi-core", "A run took more CPU time than one core gives."),
    Term("trained-on", "The solver was trained on an instance that it is scored on."),
    Term("unconfirmed-reference", "The instance file's reference could be neither reached nor ruled out."),
)

ENDINGS = (
    Term("missed", "The run did not meet the target within its budget."),
    Term(
        "stalled",
        f"A pricer proposed only known sets {MOST_REPEATS} times in a row, or an open-track solver returned "
        "short of the target.",
    ),
    Term("iteration-limit, time-limit", "The run used its budget.", ("iteration-limit", "time-limit")),
    Term("memory-limit", "It ran out of the memory that it was allowed."),
    Term("invalid", "A set, solution or bound failed its check, so the run misses every target."),
    Term("crashed", "It raised an error, exited or died. It keeps what it had verifiably reached."),
)

SECTIONS = {"Columns": COLUMNS, "Below a solver's name": TAGS, "How a run can end": ENDINGS}


def terms_in(tables: Iterable[Table]) -> list[Term]:
    """The terms that a reader of these tables meets."""
    texts = set()
    for table in tables:
        texts |= {table.title, table.note, *(column.title for column in table.columns)}
        texts |= {text for row in table.rows for cell in row.cells for text in (cell.text, cell.detail)}
    words = "\n".join(texts)
    terms = [term for section in SECTIONS.values() for term in section]
    return [term for term in terms if any(cue in words for cue in term.cues or (term.name,))]

"""The scores of a run, read from its trace, and the scale on which each is averaged."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from suite.harness.protocol import CHECKPOINT, CLOSE
from suite.harness.record import Record, Status
from suite.instances.errors import InputError
from suite.instances.solution import TOLERANCE

if TYPE_CHECKING:
    import pandas as pd

FAILURES = ("invalid", "crashed", "memory-limit")
"""The statuses that mean a fault in the solver, and not merely a slow one."""


@dataclass(frozen=True, eq=False)
class Score:
    """A run's results at one target. None is a miss, or a metric that its track does not have."""

    record: Record
    target: float
    time_to_target: float | None
    iterations_to_target: int | None
    time_to_1_percent: float | None
    objective_at_60: float | None
    objective: float | None

    @property
    def reached(self) -> bool:
        """Whether it met the target within its budget."""
        return self.time_to_target is not None

    @property
    def sets_to_target(self) -> int | None:
        """How many new sets it had proposed by then. None also if the record does not say."""
        added, hit = self.record.trace.sets_added, self.iterations_to_target
        return added[hit] if added and hit is not None else None

    @property
    def status(self) -> Status:
        """The record's status, unless a looser target turns a miss into a hit."""
        rescored = self.target < self.record.protocol.target
        hit = rescored and self.reached and self.record.status not in FAILURES
        return "reached" if hit else self.record.status


def score(record: Record, target: float | None = None) -> Score:
    """Scores a run at its own target or a looser one. An invalid run misses every target."""
    own = record.protocol.target
    if target is not None and not 0 < target <= own:
        raise InputError(
            f"These runs stopped at a target of {own:g}, so they can be scored at a target above 0 and up to "
            f"{own:g}, not at {target:g}. For a stricter one, use `suite run --target`."
        )
    target = target or own
    seconds, objectives = record.trace.seconds, record.trace.objective
    pricing = record.solver.track == "pricing"
    hit = first_point(record, target * record.instance.reference.objective)
    close = None if pricing else first_point(record, CLOSE * record.instance.reference.objective)
    return Score(
        record=record,
        target=target,
        time_to_target=None if hit is None else seconds[hit],
        iterations_to_target=hit if pricing else None,
        time_to_1_percent=None if close is None else seconds[close],
        objective_at_60=objectives[: CHECKPOINT + 1][-1] if pricing and objectives else None,
        objective=objectives[-1] if objectives else None,
    )


def first_point(record: Record, goal: float) -> int | None:
    """The first point of the trace, which for a pricer is the iteration, whose objective meets `goal`."""
    trace = record.trace
    point = bisect_left(trace.objective, goal * (1 - TOLERANCE))
    in_time = point < len(trace.objective) and trace.seconds[point] <= record.protocol.time_limit
    return point if in_time and record.status != "invalid" else None


@dataclass(frozen=True)
class Metric:
    """A score with misses at their full budget, and how it is averaged."""

    title: str
    unit: str
    of: Callable[[Score], float]
    shift: float | None = None
    """The shift of its geometric mean, where less is better. None: a plain mean, where more is better."""

    def scaled(self, run: Score) -> float:
        """The run's value on the scale where the aggregate is a plain mean."""
        return self.of(run) if self.shift is None else math.log(self.of(run) + self.shift)

    def unscaled(self, mean: float) -> float:
        """A mean of `scaled` values in the metric's own unit."""
        return mean if self.shift is None else max(math.exp(mean) - self.shift, 0.0)


def _or_budget(value: float | None, budget: float) -> float:
    return budget if value is None else value


TIME = Metric(
    "Time to target", "s", lambda run: _or_budget(run.time_to_target, run.record.protocol.time_limit), 0.01
)
TIME_TO_1_PERCENT = Metric(
    "Time to within 1%",
    "s",
    lambda run: _or_budget(run.time_to_1_percent, run.record.protocol.time_limit),
    TIME.shift,
)
ITERATIONS = Metric(
    "Iterations to target",
    "",
    lambda run: _or_budget(run.iterations_to_target, run.record.protocol.max_iterations),
    1,
)
SETS = Metric(
    "Sets to target",
    "",
    lambda run: _or_budget(
        run.sets_to_target, run.record.protocol.max_iterations * run.record.protocol.columns
    ),
    1,
)
OBJECTIVE = Metric(
    f"Objective at {CHECKPOINT}",
    "%",
    lambda run: 100 * (run.objective_at_60 or 0.0) / run.record.instance.reference.objective,
)


def _level(record: Record) -> float | None:
    return None if record.instance.level is None else record.instance.level[1]


_COLUMNS: dict[str, tuple[str, Callable[[Score], object]]] = {
    "solver": ("str", lambda run: run.record.solver.label),
    "split": ("str", lambda run: run.record.instance.split),
    "instance": ("str", lambda run: run.record.instance.name),
    "seed": ("int64", lambda run: run.record.seed),
    "status": ("str", lambda run: run.status),
    "reference": ("float64", lambda run: run.record.instance.reference.objective),
    "time_to_target": ("float64", lambda run: run.time_to_target),
    "iterations_to_target": ("Int64", lambda run: run.iterations_to_target),
    "objective_at_60": ("float64", lambda run: run.objective_at_60),
    "objective": ("float64", lambda run: run.objective),
    "upper_bound": ("float64", lambda run: run.record.trace.bound[-1] if run.record.trace.bound else None),
    "seconds": ("float64", lambda run: run.record.seconds),
    "time_to_1_percent": ("float64", lambda run: run.time_to_1_percent),
    "reference_bound": ("float64", lambda run: run.record.instance.reference.upper_bound),
    "track": ("str", lambda run: run.record.solver.track),
    "level": ("float64", lambda run: _level(run.record)),
    "target": ("float64", lambda run: run.target),
    "time_limit": ("float64", lambda run: run.record.protocol.time_limit),
    "max_iterations": ("int64", lambda run: run.record.protocol.max_iterations),
    "exact_calls": ("int64", lambda run: run.record.exact_calls),
    "cpu_seconds": ("float64", lambda run: run.record.provenance.cpu_seconds),
    "machine": ("str", lambda run: run.record.provenance.machine),
    "engine": ("str", lambda run: run.record.engine),
    "flags": ("str", lambda run: " ".join(run.record.flags)),
    "reason": ("str", lambda run: run.record.reason),
    "key": ("str", lambda run: run.record.key),
    "reference_gap": ("float64", lambda run: run.record.instance.reference.gap),
    "columns": ("int64", lambda run: run.record.protocol.columns),
    "sets_to_target": ("Int64", lambda run: run.sets_to_target),
}


def runs_frame(records: Iterable[Record], target: float | None = None) -> "pd.DataFrame":
    """A row per run, as in `runs.csv`. A missed target is a missing value."""
    import pandas as pd

    ordered = sorted(records, key=lambda r: (r.instance.split, r.instance.name, r.solver.label, r.seed))
    runs = [score(record, target) for record in ordered]
    return pd.DataFrame(
        {name: pd.Series(map(read, runs), dtype=dtype) for name, (dtype, read) in _COLUMNS.items()}
    )

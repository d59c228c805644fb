"""The scores of a run, read from its trace, and the scale on which each is averaged."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

lazy import pandas as pd

from suite.harness.protocol import CHECKPOINT, CLOSE
from suite.harness.record import Record, Status
from suite.instances.errors import InputError
from suite.instances.solution import TOLERANCE

FAILURES = ("invalid", "crashed", "memory-limit")
"""The statuses that mean a fault in the solver, and not merely a slow one."""
_LIMITS = ("iteration-limit", "time-limit")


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
    """A score, what a miss is charged, and how it is averaged."""

    title: str
    unit: str
    result: Callable[[Score], float | None]
    """None for a miss."""
    shift: float | None = None
    """The shift of its geometric mean, where less is better. None: a plain mean, where more is better."""
    budget: Callable[[Score], float] = lambda run: 0.0
    """What a miss is charged."""
    used: Callable[[Score], float] = lambda run: 0.0
    """How much of that budget the run had used when it ended."""

    def of(self, run: Score) -> float:
        """The run's value, with a miss at the full budget."""
        result = self.result(run)
        return self.budget(run) if result is None else result

    def missed(self, run: Score) -> bool:
        """Whether the run's value is the budget, for want of a result."""
        return self.result(run) is None

    @cached_property
    def as_used(self) -> Metric:
        """The same score, but a run that either budget stopped is charged only what it had used of this one.

        A run that stalled or failed would never have arrived, so it is still charged in full.
        """

        def charge(run: Score) -> float:
            return min(self.used(run), self.budget(run)) if run.status in _LIMITS else self.budget(run)

        return replace(self, budget=charge)

    def scaled(self, run: Score) -> float:
        """The run's value on the scale where the aggregate is a plain mean."""
        return self.of(run) if self.shift is None else math.log(self.of(run) + self.shift)

    def unscaled(self, mean: float) -> float:
        """A mean of `scaled` values in the metric's own unit."""
        return mean if self.shift is None else max(math.exp(mean) - self.shift, 0.0)


def _seconds_used(run: Score) -> float:
    return run.record.protocol.time_limit if run.status == "time-limit" else run.record.seconds


TIME = Metric(
    "Time to target",
    "s",
    lambda run: run.time_to_target,
    shift=0.01,
    budget=lambda run: run.record.protocol.time_limit,
    used=_seconds_used,
)
TIME_TO_1_PERCENT = replace(TIME, title="Time to within 1%", result=lambda run: run.time_to_1_percent)
ITERATIONS = Metric(
    "Iterations to target",
    "",
    lambda run: run.iterations_to_target,
    shift=1,
    budget=lambda run: run.record.protocol.max_iterations,
    used=lambda run: max(len(run.record.trace.seconds) - 1, 0),
)
SETS = Metric(
    "Sets to target",
    "",
    lambda run: run.sets_to_target,
    shift=1,
    budget=lambda run: run.record.protocol.max_iterations * run.record.protocol.columns,
    used=lambda run: max(run.record.trace.sets_added, default=0),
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


def runs_frame(records: Iterable[Record], target: float | None = None) -> pd.DataFrame:
    """A row per run, as in `runs.csv`. A missed target is a missing value."""
    ordered = sorted(records, key=lambda r: (r.instance.split, r.instance.name, r.solver.label, r.seed))
    runs = [score(record, target) for record in ordered]
    return pd.DataFrame(
        {name: pd.Series(map(read, runs), dtype=dtype) for name, (dtype, read) in _COLUMNS.items()}
    )

"""A run as the solver's process sees it: solve, and hand each point over. It never learns the reference."""

import math
import random
import sys
from collections.abc import Callable
from numbers import Real

import numpy as np

from suite.harness.clock import Clock
from suite.harness.messages import Claim, Ended, Line, Point, Started, ending_of
from suite.instances import TOLERANCE, Instance, InvalidSolution, Solution
from suite.instances.flows import packed_flows
from suite.instances.set_verifier import valid_set
from suite.solvers.base import Method, Pricer, Solver
from suite.solvers.engine.loop import iterate
from suite.solvers.plugins.checker import reported
from suite.solvers.toolkit.fallback import ExactFallback

FREE_REPORTS = 1000
"""How many improvements are verified off the clock. With no limit, a loop of reports would never end."""

Ask = Callable[[Point], bool]


class Stop(BaseException):
    """Raised by `report` when the run is over. `except Exception` does not swallow it."""


def solve(
    method: Method, instance: Instance, seed: int, line: Line, ask: Ask, columns: int = 1
) -> Ended | None:
    """Runs a solver until `ask` says no (None), or until it fails or returns."""
    _ = instance.conflicts  # built off the clock
    _seed_globals(seed)
    line.tell(Started())
    with Clock(line) as clock:
        try:
            if isinstance(method, Pricer):
                _price(method, instance, seed, columns, clock, ask)
                return None
            assert isinstance(method, Solver)
            reporter = _Reporter(instance, clock, ask, line)
            method.start(instance, seed)
            method.solve(reporter)
            return None if reporter.stopped else Ended("stalled", seconds=clock.read())
        except Stop:
            return None
        except BaseException as error:
            return ending_of(error, clock.read())


def _price(pricer: Pricer, instance: Instance, seed: int, columns: int, clock: Clock, ask: Ask) -> None:
    best, compiled, initial_sets = -math.inf, 0.0, 0
    for step in iterate(pricer, instance, seed, columns):
        with clock.paused() as seconds:
            # Any compiling is taken off the longer of the two parts, since it dwarfs all else.
            parts = [step.master_seconds, step.pricing_seconds]
            longer = parts.index(max(parts))
            parts[longer] = max(parts[longer] - (clock.compiling_seconds - compiled), 0.0)
            compiled = clock.compiling_seconds
            claim = _claim(instance, step.solution) if step.state.objective > best else None
            best = max(best, step.state.objective * (1 + 1e-12))
            calls = pricer.exact_calls if isinstance(pricer, ExactFallback) else 0
            initial_sets = initial_sets or len(step.state.sets)
            counts = step.state.repeats, calls, len(step.state.sets) - initial_sets
            if not ask(Point(seconds, claim, _bound(step.solution), parts[0], parts[1], *counts)):
                return


class _Reporter:
    """The `report` that an open-track solver is given."""

    def __init__(self, instance: Instance, clock: Clock, ask: Ask, line: Line) -> None:
        self.stopped = False
        self._instance, self._clock, self._ask, self._line = instance, clock, ask, line
        self._objective, self._bound, self._free = -math.inf, math.inf, FREE_REPORTS

    def __call__(self, solution: Solution) -> None:
        if not self.stopped:
            try:
                self.stopped = not self._send(reported(solution))
            except InvalidSolution as error:  # Sent at once, as the solver might catch it.
                self._line.tell(ending_of(error, self._clock.read()))
                self.stopped = True
        if self.stopped:
            raise Stop

    def _send(self, solution: Solution) -> bool:
        objective, bound = _number(solution.objective, "objective"), _bound(solution)
        better = objective > self._objective * (1 + TOLERANCE)
        tighter = bound is not None and bound < self._bound * (1 - TOLERANCE)
        free = self._free > 0 and (better or tighter)
        if free:
            self._free -= 1
        self._objective = max(self._objective, objective)
        self._bound = self._bound if bound is None else min(self._bound, bound)
        with self._clock.paused(free) as seconds:
            return self._ask(Point(seconds, _claim(self._instance, solution), bound, on_the_clock=not free))


def _claim(instance: Instance, solution: Solution) -> Claim:
    try:
        sets = [links if _is_index_array(links) else valid_set(instance, links) for links in solution.sets]
        shares, flows = np.asarray(solution.shares, np.float64), packed_flows(solution.flows)
    except InvalidSolution:
        raise
    except (TypeError, ValueError) as error:
        raise InvalidSolution(f"The sets, shares and flows must be arrays of numbers: {error}.") from None
    return Claim(
        float(solution.objective),
        [links.tobytes() for links in sets],
        (shares.shape, shares.tobytes()),
        (flows.starts.tobytes(), flows.links.tobytes(), flows.rates.tobytes(), flows.shape),
    )


def _is_index_array(links: object) -> bool:
    return type(links) is np.ndarray and links.dtype == np.int32 and links.ndim == 1


def _bound(solution: Solution) -> float | None:
    bound = math.inf if solution.upper_bound is None else _number(solution.upper_bound, "upper bound")
    return None if bound == math.inf else bound


def _number(value: object, name: str) -> float:
    if not isinstance(value, float | Real) or math.isnan(value):
        raise InvalidSolution(f"The {name} must be a number, not {value!r:.60}.")
    return float(value)


def _seed_globals(seed: int) -> None:
    # A solver should use self.rng. One that does not still repeats, and still varies with the seed.
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)

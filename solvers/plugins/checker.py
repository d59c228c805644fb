"""Tests that a solver keeps its side of the contract, and says how to mend what does not."""

import traceback
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from suite.instances import TOLERANCE, Instance, InvalidSolution, Recipe, Solution, generate, verify
from suite.solvers.base import Method, Pricer, Solver
from suite.solvers.engine.loop import iterate

ITERATIONS = 8
_NETWORKS = (Recipe("random", 12, demands=2), Recipe("grid", 20), Recipe("random", 30))

RUNS, VALID, REPEATABLE, HARMLESS = "runs", "is valid", "is repeatable", "leaves its inputs alone"
ADVICE = {
    RUNS: "Mend the error above. A pricer must cope with any network, and with weights that are mostly zero.",
    VALID: (
        "A set is a list of distinct integer link indices of which no two conflict: conflicts.clash(links) "
        "finds a conflicting pair, and conflicts.greedy(weights) always gives a valid set. Claim only an "
        "objective that the flows deliver, and only a bound that is proven."
    ),
    REPEATABLE: (
        "Draw all random numbers from self.rng, let no choice depend on the time, and keep state on self "
        "(set in setup), not in the class or the module."
    ),
    HARMLESS: "The instance and the state are read-only. Change a copy, such as state.weights.copy().",
}


@dataclass(frozen=True)
class Fault:
    """A check that failed."""

    check: str
    """One of the keys of ADVICE."""
    detail: str

    def __str__(self) -> str:
        return f"{self.detail}\nTo fix it: {ADVICE[self.check]}"


class _Failed(Exception):
    pass


class _Enough(BaseException):
    pass


def check_solver(make: Callable[[], Method], reports: int = 3, columns: int = 1) -> Fault | None:
    """The first fault of the loaded solvers that `make` gives, or None. It runs them in this process.

    An open-track solver is followed for its first `reports` solutions. A pricer may propose up to
    `columns` sets at a time.
    """
    for recipe in _NETWORKS:
        try:
            first, second = (
                _history(make(), generate(recipe, 0, "check"), reports, columns) for _ in range(2)
            )
        except _Failed as failure:
            return Fault(*failure.args)
        except InvalidSolution as error:
            return Fault(VALID, str(error))
        except (Exception, SystemExit) as error:
            return Fault(HARMLESS if _is_write(error) else RUNS, own_traceback(error))
        if first != second:
            return Fault(REPEATABLE, "Two runs with the same seed on the same network went differently.")
    return None


def own_traceback(error: BaseException) -> str:
    """The traceback from the first frame that is not linksched's, or all of it if there is none."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(("suite.", "importlib")):
        frames = frames.tb_next
    if not frames and not isinstance(error, SyntaxError):
        frames = error.__traceback__
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _history(method: Method, instance: Instance, reports: int, columns: int) -> list[int]:
    before = _network_checksum(instance)
    solutions = (
        _priced(method, instance, columns)
        if isinstance(method, Pricer)
        else _solved(method, instance, reports)
    )
    if _network_checksum(instance) != before:
        raise _Failed(HARMLESS, "The instance was changed.")
    return solutions


def _priced(pricer: Pricer, instance: Instance, columns: int) -> list[int]:
    history, state = [], None
    for step in islice(iterate(pricer, instance, seed=1, columns=columns), ITERATIONS + 1):
        if state is not None and _checksum(state) != history[-1]:
            raise _Failed(HARMLESS, "The state was changed by propose.")
        state = step.state
        history.append(_checksum(state))
        verify(instance, step.solution)
    return history


def _solved(solver: Method, instance: Instance, reports: int) -> list[int]:
    assert isinstance(solver, Solver)
    history: list[int] = []
    objectives, bounds = [0.0], [np.inf]

    def report(solution: Solution) -> None:
        objectives.append(verify(instance, reported(solution)))
        bounds.append(np.inf if solution.upper_bound is None else solution.upper_bound)
        history.append(zlib.crc32(np.array(solution.flows, np.float64).tobytes()))
        if len(history) >= reports:
            raise _Enough

    solver.start(instance, seed=1)
    with suppress(_Enough):
        solver.solve(report)
    if not history:
        raise _Failed(VALID, "solve returned without calling report(solution).")
    if min(bounds) < max(objectives) * (1 - TOLERANCE):
        raise _Failed(VALID, f"It claimed the bound {min(bounds):.9g}, and delivered {max(objectives):.9g}.")
    return history


def reported(solution: object) -> Solution:
    """What was passed to `report`, or InvalidSolution if that is no solution."""
    if not isinstance(solution, Solution):
        raise InvalidSolution(f"report takes a suite.instances.Solution, not {type(solution).__name__}.")
    return solution


def _network_checksum(instance: Instance) -> tuple[int, ...]:
    return (
        _checksum(instance),
        zlib.crc32(instance.conflicts.indptr.data),
        zlib.crc32(instance.conflicts.indices.data),
    )


def _checksum(*inputs: object) -> int:
    total = 0
    for each in inputs:
        for name in each.__dataclass_fields__:  # type: ignore[attr-defined]
            value = getattr(each, name)
            for part in value if isinstance(value, tuple) else [value]:
                total = zlib.crc32(
                    part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode(), total
                )
    return total


def _is_write(error: BaseException) -> bool:
    return any(sign in str(error) for sign in ("read-only", "readonly", "cannot assign to field"))

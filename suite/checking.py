"""Checks solvers, each in a process of its own."""

from collections.abc import Iterable

from suite.harness.entrant import SolverUnavailable
from suite.harness.jobs import Check, Limits
from suite.harness.plan import enter
from suite.harness.protocol import Protocol
from suite.harness.workers import Pool
from suite.solvers.plugins.checker import RUNS, Fault
from suite.solvers.plugins.choices import Wish, choose


def check(
    solvers: Wish | Iterable[Wish], *, time_limit: float = 30.0, columns: int = Protocol.columns
) -> dict[str, Fault | None]:
    """Each solver's first fault, or None if it is valid, repeatable and leaves its inputs alone.

    `solvers` and `columns` are as for `run`. Each gets `time_limit` seconds for short runs on three small
    networks.
    """
    limits = Limits(Protocol(time_limit=time_limit, columns=columns))
    faults: dict[str, Fault | None] = {}
    with Pool() as pool:
        for choice in choose(solvers):
            entrants, problems = enter([choice], limits, pool)
            faults |= {
                choice.source.name or str(choice.source): Fault(RUNS, problem)
                for problem in problems.values()
            }
            for entrant in entrants:
                try:
                    faults[entrant.info.label] = pool.workers(1)[0].ask(Check(entrant, limits))
                except SolverUnavailable as problem:
                    faults[entrant.info.label] = Fault(RUNS, str(problem))
    return faults

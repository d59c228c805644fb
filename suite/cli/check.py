"""`suite check`."""

from textwrap import indent
from typing import Annotated

from typer import Argument, Exit, Option

lazy from suite.checking import check as check_solvers


def check(
    solver: Annotated[str, Argument(metavar="SOLVER", help="A name, a plugin file, or a list as for `run`.")],
    time_limit: Annotated[float, Option(metavar="S", help="Seconds for each solver.")] = 30.0,
    columns: Annotated[int, Option(metavar="K", help="Sets that a pricer may propose at a time.")] = 1,
) -> None:
    """Test that a solver is valid and repeatable, and leaves its inputs alone."""
    faults = check_solvers(solver, time_limit=time_limit, columns=columns)
    for label, fault in faults.items():
        if fault:
            print(f"{label}: FAILS the check that it {fault.check}.\n{indent(str(fault), '    ')}")
        else:
            print(f"{label}: ok. It is valid and repeatable, and leaves its inputs alone.")
    raise Exit(int(any(faults.values())))

"""`suite verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from suite.cli.network import say
from suite.instances.errors import InvalidSolution
lazy from suite.solving import checked_files


def verify(
    instance: Annotated[Path, Argument(metavar="INSTANCE", help="An instance file.")],
    solution: Annotated[Path, Argument(metavar="SOLUTION", help="A solution file.")],
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="The most time to search for, if the proof needs a search.")
    ] = 60.0,
) -> None:
    """Check a solution's schedule, flows and upper bound against an instance; exit 1 if it is invalid."""
    try:
        throughput, bound = checked_files(instance, solution, time_limit)
    except InvalidSolution as fault:
        say(f"Invalid: {fault}")
        raise Exit(1) from None
    say(f"Valid: every demand gets at least {throughput:.9g} Mbit/s, times its weight if it has one.")
    say(str(bound))

"""`suite verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from suite.cli.network import say
from suite.instances.errors import InvalidSolution


def verify(
    instance: Annotated[Path, Argument(metavar="INSTANCE", help="An instance file.")],
    solution: Annotated[Path, Argument(metavar="SOLUTION", help="A solution file.")],
) -> None:
    """Check a solution's schedule and flows against an instance; exit 1 if it is invalid."""
    import suite

    try:
        throughput = suite.verify_files(instance, solution)
    except InvalidSolution as fault:
        say(f"Invalid: {fault}")
        raise Exit(1) from None
    say(f"Valid: every demand gets at least {throughput:.9g} Mbit/s, times its weight if it has one.")
    say("The upper bound is not checked.")

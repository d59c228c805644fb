"""`suite list`."""

import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Argument

from suite.instances.errors import unknown


def list_(
    what: Annotated[str | None, Argument(metavar="[solvers|splits]", help="Both by default.")] = None,
) -> None:
    """List the registered solvers, or the splits."""
    if what not in (None, "solvers", "splits"):
        raise unknown("list", what, ["solvers", "splits"])
    if what != "splits":
        _solvers()
    if what is None:
        print()
    if what != "solvers":
        _splits()


def _solvers() -> None:
    from suite.solvers.plugins.registry import list_solvers

    solvers = list_solvers()
    _print([("Solver", "Track", ""), *((row.name, row.track or "-", row.summary) for row in solvers)])
    for row in solvers:
        if row.problem:
            print(f"\n{row.name}:\n{row.problem}", file=sys.stderr)


def _splits() -> None:
    from suite.instances.generation.manifest import manifests

    rows = [(split.label, str(len(split.entries)), split.summary) for split in manifests()]
    _print([("Split", "Instances", ""), *rows])
    print(
        "\nA name without @ means its newest version. Train and tune on streams: random-medium-train, -val."
    )


def _print(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())

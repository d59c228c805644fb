"""`suite list`."""

import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Argument

from suite.instances.errors import unknown
lazy from suite.estimates import split_durations, total
lazy from suite.harness.protocol import WIDE_GAP, Protocol
lazy from suite.instances.generation.manifest import Manifest, manifests
lazy from suite.instances.generation.splits import SPLIT_RECIPES
lazy from suite.solvers.plugins.registry import list_solvers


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
    solvers = list_solvers()
    _print([("Solver", "Track", ""), *((row.name, row.track or "-", row.summary) for row in solvers)])
    for row in solvers:
        if row.problem:
            print(f"\n{row.name}:\n{row.problem}", file=sys.stderr)


def _splits() -> None:
    rows = [("Split", "Instances", "Open", "clique-cg", "All solvers", "")]
    places = {name: place for place, name in enumerate(SPLIT_RECIPES)}
    for split in sorted(manifests(), key=lambda split: places.get(split.name, len(places))):
        gaps = [entry.reference.gap for entry in split.entries if entry.reference.gap > WIDE_GAP]
        still_open = f"{len(gaps)}, up to {max(gaps):.1%}" if gaps else "-"
        rows.append((split.label, str(len(split.entries)), still_open, *_durations(split), split.summary))
    _print(rows)
    print(
        f"\nOpen: the reference is the best known, and its proven bound is over {WIDE_GAP:.0%} higher.\n"
        "Times are for one core, from the published runs. Where there are none, they are up to "
        f"{Protocol.time_limit:g} s a run.\n"
        "A name without @ means its newest version. Train and tune on streams: random-medium-train, -val."
    )


def _durations(split: Manifest) -> tuple[str, str]:
    """What the split takes with `clique-cg` alone, and with all built-in solvers."""
    durations = split_durations(split)
    return str(durations["clique-cg"]), str(total(durations.values()))


def _print(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())

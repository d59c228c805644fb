"""`suite new`."""

import shlex
from typing import Annotated

from typer import Argument, Option

lazy from suite.scaffold import new_plugin


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The solver's name; the file is NAME.py.")],
    open_track: Annotated[bool, Option("--open", help="An open-track solver, not a pricer.")] = False,
) -> None:
    """Write a working plugin to start from."""
    path = new_plugin(name, open_track=open_track)
    print(f"Wrote {path}. Next:\n  suite check {shlex.quote(str(path))}")
    print(f"  suite run --solvers {shlex.quote(f'greedy,mwis,{path}')} --split random-small")

"""Writes a plugin to start from."""

import keyword
import os
import re
import sys
from pathlib import Path

from suite.instances.errors import InputError
from suite.instances.storage import write_atomically
from suite.solvers.plugins import registry

_PRICER = '''\
from suite.solvers import Pricer, State, heavy_maximal_set, new_set


class {Class}(Pricer):
    """A local search for a heavy set."""

    name = "{name}"
    kicks: int = 50  # a parameter: --solvers {file}:kicks=200

    def propose(self, state: State) -> list[int]:
        def search(scores):
            return heavy_maximal_set(self.instance.conflicts, scores, state.weights, self.rng, self.kicks)

        # A known set would leave the state as it is, so new_set shakes the scores until the set is new.
        return new_set(search, state.weights, state, self.rng)
'''

_SOLVER = '''\
from suite.solvers import Engine, Report, Solver, new_set


class {Class}(Solver):
    """Column generation with greedy sets. Any method that builds a Solution will do."""

    name = "{name}"
    solves_lp = True
    rounds: int = 300  # a parameter: --solvers {file}:rounds=50

    def solve(self, report: Report) -> None:
        engine = Engine(self.instance)
        for _ in range(self.rounds):
            report(engine.solution())
            state = engine.state
            engine.step(new_set(self.instance.conflicts.greedy, state.weights, state, self.rng))
'''


def new_plugin(name: str, *, open_track: bool = False) -> Path:
    """Writes a working pricer, or open-track solver, to NAME.py. The name may begin with a folder."""
    given = Path(name.removesuffix(".py"))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", given.name):
        raise InputError(
            f"A solver's name is letters, digits, - and _, from a letter on; {given.name!r} is not."
        )
    if given.name in (*registry.names(), "all", "paper"):
        raise InputError(f"The name {given.name!r} is taken; choose another.")
    if given.name in (*sys.stdlib_module_names, "suite", "numpy", "numba", "scipy", "torch"):
        raise InputError(f"A file {given.name}.py would hide the Python module of that name; choose another.")
    title = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", given.name))
    if keyword.iskeyword(title) or title in ("Pricer", "State", "Engine", "Report", "Solver"):
        title = f"My{title}"
    path = given.with_name(f"{given.name}.py")
    if os.path.lexists(path):
        raise InputError(f"{path} exists already; choose another name.")
    template = _SOLVER if open_track else _PRICER
    write_atomically(path, template.format(Class=title, name=given.name, file=path.name))
    return path

"""The solvers that have a name: the built-in ones, and those that installed packages register."""

import traceback
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points

from suite.instances.errors import InputError, unknown
from suite.solvers.plugins.builtin import BUILTINS, Track
lazy from suite.solvers.base import Pricer
lazy from suite.solvers.plugins.sources import solver_class

GROUP = "linksched.solvers"


@dataclass(frozen=True)
class Listing:
    """A row of `suite list solvers`."""

    name: str
    track: Track | None
    summary: str
    problem: str = ""
    """Why it cannot be run: a clash of names, or the traceback of its import."""


def names() -> list[str]:
    """Every registered name, the built-in ones first."""
    return list(dict.fromkeys([*BUILTINS, *sorted(entry_points(group=GROUP).names)]))


def find(name: str) -> EntryPoint:
    """Where the class with this name is, without importing it."""
    found = [EntryPoint(name, BUILTINS[name].reference, GROUP)] if name in BUILTINS else []
    found += entry_points(group=GROUP, name=name)
    if not found:
        raise unknown("solver", name, names())
    places = list(dict.fromkeys(point.value for point in found))
    if len(places) > 1:
        raise name_clash(name, *places[:2])
    return found[0]


def name_clash(name: str, first: object, second: object) -> InputError:
    """The error for two solvers with one name."""
    return InputError(f"Two solvers are named {name!r}: {first} and {second}. Give one of them another name.")


def list_solvers() -> list[Listing]:
    """Every registered solver. Those of other packages are imported, and one that fails says why."""
    installed = entry_points(group=GROUP).names
    return [
        _imported(name) if name in installed else Listing(name, BUILTINS[name].track, BUILTINS[name].summary)
        for name in names()
    ]


def summary_of(solver: type) -> str:
    """The first line of the class's own docstring."""
    return (solver.__doc__ or "").strip().partition("\n")[0]


def _imported(name: str) -> Listing:
    try:
        solver = solver_class(find(name).load())
    except InputError as error:
        return Listing(name, None, "Cannot be run.", str(error))
    except Exception, SystemExit:
        return Listing(name, None, "Fails to import.", traceback.format_exc().rstrip())
    return Listing(name, "pricing" if issubclass(solver, Pricer) else "open", summary_of(solver))

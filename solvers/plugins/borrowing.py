"""Which of our parts a plugin borrows, so that its runs expire when the version of one of them is raised."""

from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.plugins.fingerprint import attributes, digest, imports
from suite.solvers.plugins.first_release import imports_digest
from suite.solvers.versions import VERSIONS

_PACKAGE = "suite.solvers"
_PARTS_BY_PREFIX = {
    "clique_cg.routing_guide": ["toolkit"],
    "clique_cg": ["clique-cg"],
    "toolkit.fallback": ["fallback"],
    "toolkit": ["toolkit"],
    "search": ["toolkit"],
    "routes": ["toolkit"],
    "frames": ["toolkit"],
    "learning": ["learning"],
    "solve": ["clique-cg"],  # `suite.solve`
    "*": list(VERSIONS),
}
"""The first entry that matches decides. The engine is not here, as its version is in the key of every run."""


def borrowed_digest(sources: Collection[Path], names: Iterable[str] = ()) -> str:
    """A hash of the versions of the parts that these source files, and these further names, refer to."""
    imported, used = set(), set(names)
    for source in sources:
        own = set(imports(source))
        imported |= own
        used |= own
        # After `import suite.solvers`, only the attributes tell what is taken from the package.
        if {"suite", _PACKAGE} & own:
            used |= names_in_package(attributes(source))
    raised = {part: VERSIONS[part] for name in used for part in parts_behind(name) if VERSIONS[part] > 1}
    first = imports_digest(imported)
    return digest(first, raised) if raised else first


def names_in_package(words: Iterable[str]) -> set[str]:
    """The dotted names that these words would have as attributes of `suite.solvers`."""
    return {f"{_PACKAGE}.{word}" for word in words}


def parts_behind(name: str) -> list[str]:
    """The keys of VERSIONS that decide what the thing with this dotted name does."""
    if not name.startswith(f"{_PACKAGE}.") and name != "suite.solve":
        return []
    inner = name.removeprefix(f"{_PACKAGE}.").removeprefix("suite.")
    inner = _exports().get(inner, inner)
    if inner.startswith(("pricers.", "rivals.")):
        return _nearest_solvers(f"{_PACKAGE}.{inner}")
    return next((parts for prefix, parts in _PARTS_BY_PREFIX.items() if _is_within(inner, prefix)), [])


def _nearest_solvers(name: str) -> list[str]:
    """The built-in solvers in the smallest module or package that holds both the name and any of them."""
    modules = {solver: builtin.reference.partition(":")[0] for solver, builtin in BUILTINS.items()}
    while not (found := [solver for solver, module in modules.items() if _is_within(module, name)]):
        name = name.rpartition(".")[0]
    return found


def _is_within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")


@cache
def _exports() -> dict[str, str]:
    """Where each name that `suite.solvers` exports is defined."""
    package = Path(__file__).parents[1] / "__init__.py"
    return {name.rpartition(".")[2]: name.removeprefix(".") for name in imports(package)}

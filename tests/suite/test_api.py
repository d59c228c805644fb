"""The public names: their reference page, the pricers' use of them, and those that 0.1.0 promised."""

import ast
import inspect
import re
import runpy
from importlib import import_module
from importlib.util import resolve_name as absolute_name
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

import pytest

import suite
from suite.solvers import iterate
from suite.solvers.base import MOST_REPEATS

ROOT = Path(__file__).parents[2]
PACKAGES = [
    "suite",
    *(f"suite.{name}" for name in ("instances", "solvers", "solvers.learning", "harness", "reports")),
]

SHOWN_IN_0_1_0 = {
    "suite": "check convert export_family export_split reproduce run solve train verify_files write_report",
    "suite.harness": "Results",
    "suite.instances": "NetworkOptions Recipe Solution generate load_split stream to_networkx",
    "suite.manifests": "VERSION",
    "suite.reports": "",
    "suite.solvers": "ExactFallback Pricer Proposal Report Solver State iterate",
    "suite.solvers.clique_cg.solver": "best_solution",
    "suite.solvers.learning.environment": "ENVIRONMENT_ID ScoreActions",
    "suite.solvers.learning.features": "FEATURES LinkFeatures",
    "suite.solvers.learning.models": "SHIPPED read_origin",
    "suite.solvers.learning.trained": "TrainedPricer",
    "suite.solvers.learning.trainer": "TRAINERS Trainer",
    "suite.solvers.routes": "Routes",
}


def documented(package):
    """Each name in the first column of the package's section, with the parameters that are shown."""
    section = (ROOT / "docs/api.md").read_text("utf-8").split(f"## `{package}`\n")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    return {name: re.findall(r"\w+", shown) for name, shown in re.findall(r"`(\w+)(\(.*?\))?`", cells)}


@pytest.mark.parametrize("package", PACKAGES)
def test_the_reference_has_every_exported_name_and_no_other(package):
    assert set(documented(package)) == set(import_module(package).__all__)
    for name, shown in documented(package).items():
        exported = resolve_name(f"{package}:{name}")
        if shown:
            assert [each for each in inspect.signature(exported).parameters if each in shown] == shown, name


def imported_names(path):
    package = ".".join(["suite", *path.parent.relative_to(ROOT).parts])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = absolute_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_built_in_pricers_import_nothing_that_a_plugin_is_not_offered():
    exported = {f"{package}.{name}" for package in PACKAGES for name in import_module(package).__all__}
    folder = ROOT / "solvers/pricers"
    ours = [(path, name) for path in folder.rglob("*.py") for name in imported_names(path)]
    assert (folder / "greedy.py", "suite.solvers.new_set") in ours
    for path, name in ours:
        own_package = f"suite.solvers.pricers.{path.relative_to(folder).parts[0]}."
        if name.startswith("suite.") and not name.startswith(own_package):
            assert name in exported, path


@pytest.mark.parametrize(("module", "names"), SHOWN_IN_0_1_0.items())
def test_the_import_paths_in_the_docs_of_0_1_0_work(module, names):
    imported = import_module(module)
    assert [name for name in names.split() if not hasattr(imported, name)] == []


@pytest.mark.parametrize("name", ["mine", "heaviest", "thorough"])
def test_the_pricers_that_a_newcomer_starts_from_reach_the_target(tmp_path, small_cases, name):
    path = tmp_path / f"{name}.py"
    if name == "mine":
        suite.new_plugin(str(path))
    else:
        guide = (ROOT / "docs/plugins.md").read_text("utf-8")
        path.write_text(re.search(rf"```python\n(# {name}\.py\n.*?)```", guide, re.DOTALL)[1])
    pricer = runpy.run_path(str(path))[name.title()]
    for case in small_cases:
        states = (step.state for step in islice(iterate(pricer(), case.instance), 100))
        target = 0.9 * case.reference.objective
        last = next(state for state in states if state.objective >= target or state.repeats >= MOST_REPEATS)
        assert last.objective >= target

"""Stored runs outlive a refactoring, and expire when a declared version that they depend on is raised."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import suite
from suite.harness import Results
from suite.harness.jobs import run_key
from suite.harness.protocol import Protocol
from suite.solvers import Pricer, new_set, versions
from suite.solvers.plugins.borrowing import borrowed_digest, parts_behind
from suite.solvers.plugins.choices import choose
from suite.solvers.pricers.greedy import Greedy

ROOT = Path(__file__).parents[2]
FIRST_RELEASE = ROOT / "tests" / "fixtures" / "reuse-0.1.0"
"""Plugins, and the runs that release 0.1.0 made of them and of built-in solvers. Never regenerate it."""


def test_runs_of_the_first_release_are_version_1_and_are_reused(tmp_path, monkeypatch, warm_worker):
    monkeypatch.chdir(shutil.copytree(FIRST_RELEASE, tmp_path / "copy"))
    stored = Results("results").records()
    assert {record.engine for record in stored} == {"1"}
    assert {r.solver.label: r.solver.version for r in stored}["greedy+exact"] == 1
    for record in stored:
        assert run_key(record.solver, record.instance, record.seed, record.protocol, "1") == record.key

    solvers = "greedy,greedy+exact,q-table,borrower.py:power=2+exact"
    runs = suite.run(solvers, "random-small", limit=1, jobs=1, quiet=True, report=False)
    assert len(runs) == 4
    assert Results("results").records() == stored


def test_runs_of_the_first_release_under_python_3_15_are_built_in_and_never_pooled(tmp_path, warm_worker):
    folder = shutil.copytree(FIRST_RELEASE.with_name("results-0.1.0-python-3.15"), tmp_path / "results")
    assert {r.solver.label: r.solver.version for r in Results(folder).records()} == {"greedy": 1, "mwis": 1}
    suite.run("greedy", "office", limit=1, jobs=1, out=folder, quiet=True, report=False)
    report = suite.write_report([folder], published=False, out=tmp_path / "report")
    assert sorted(sorted(run.record.solver.label for run in board.runs) for board in report.boards) == [
        ["greedy"],
        ["greedy", "mwis"],
    ]


def test_runs_are_reused_after_a_refactoring_of_names(tmp_path, small_folder, write_plugin, warm_worker):
    plugin = write_plugin(tmp_path / "mine.py", top="from suite.solvers import new_set")
    options = {"instances": small_folder, "limit": 1, "jobs": 1, "out": tmp_path / "out", "report": False}
    suite.run(["greedy", plugin], quiet=True, **options)
    stored = Results(tmp_path / "out").records()

    package = shutil.copytree(ROOT / "suite", tmp_path / "refactored" / "suite")
    for folder in ("instances", "solvers", "harness", "reports"):
        shutil.copytree(ROOT / folder, package / folder)  # with numba's cache
    for file, old in (
        ("engine/loop.py", "proposal"),
        ("toolkit/novelty.py", "rng"),
        ("pricers/greedy.py", "state"),
    ):
        text, count = re.subn(rf"(?<![.\w]){old}\b", f"the_{old}", (package / "solvers" / file).read_text())
        assert count
        (package / "solvers" / file).write_text(text)
    script = f"""
import suite.solvers.engine.loop as loop, suite
assert "refactored" in loop.__file__
suite.run(["greedy", {str(plugin)!r}], instances={str(small_folder)!r}, limit=1,
          out="out", leaderboard=False, report=False)
"""
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert "2 of the 2 runs are already in" in done.stderr
    assert Results(tmp_path / "out").records() == stored


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("from suite.solvers import Pricer, Engine\nimport numpy", set()),
        ("import suite\nsuite.run()", set()),
        ("from suite.solvers import new_set", {"toolkit"}),
        ("def f():\n from suite.solvers.routes import Routes", {"toolkit"}),
        ("from suite import solvers as s\ns.heaviest_set", {"toolkit"}),
        ("import suite.solvers\nsuite.solvers.best_solution", {"clique-cg"}),
        ("import suite\nsuite.solve", {"clique-cg"}),
        ("from suite.solvers import ExactFallback", {"fallback"}),
        ("from suite.solvers.learning.features import LinkFeatures", {"learning"}),
        ("from suite.solvers.pricers.greedy import Greedy", {"greedy"}),
        ("from suite.solvers.pricers.rl.network import Policy", {"rl"}),
        ("from suite.solvers import *", set(versions.VERSIONS)),
    ],
)
def test_a_plugin_expires_with_what_it_borrows_and_nothing_else(source, parts, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(source)
    before, expiring = borrowed_digest([tmp_path / "mine.py"]), set()
    for part, version in list(versions.VERSIONS.items()):
        with monkeypatch.context() as patch:
            patch.setitem(versions.VERSIONS, part, version + 1)
            if borrowed_digest([tmp_path / "mine.py"]) != before:
                expiring.add(part)
    assert expiring == parts


def test_a_notebook_class_borrows_what_it_refers_to():
    class Subclass(Greedy):
        name = "subclass"

    class User(Pricer):
        name = "user"

        def propose(self, state):
            return new_set(self.instance.conflicts.greedy, state.weights, state, self.rng)

    uses = [choose(solver)[0].source.uses for solver in (Subclass, User)]
    assert [{part for name in own for part in parts_behind(name)} for own in uses] == [
        {"greedy"},
        {"toolkit"},
    ]


def test_every_exported_helper_has_a_version_that_covers_it():
    covered_by_the_engine = ("base", "engine", "plugins")
    for name in suite.solvers.__all__:
        module = getattr(getattr(suite.solvers, name), "__module__", "")
        if module.startswith("suite.solvers.") and module.split(".")[2] not in covered_by_the_engine:
            assert parts_behind(f"suite.solvers.{name}"), name


def upgraded(record, split=None, **changes):
    """The same run, as another version would have stored it."""
    solver = record.solver.model_copy(update={"code": changes.get("code", record.solver.code)})
    about = record.instance.model_copy(update={"split": split or record.instance.split})
    engine = changes.get("engine", record.engine)
    key = run_key(solver, about, record.seed, Protocol(), engine)
    provenance = record.provenance.model_copy(update={"finished": "9999"})
    update = {"solver": solver, "instance": about, "engine": engine, "key": key, "provenance": provenance}
    return record.model_copy(update=update)


@pytest.fixture
def folder(tmp_path):
    """A folder of 0.1.0, its run of greedy, and a function that stores one more run."""
    results = Results(shutil.copytree(FIRST_RELEASE / "results", tmp_path / "results"))
    greedy = next(record for record in results.records() if record.solver.label == "greedy")
    instance = results.instance(greedy.instance.content_hash)
    return results, greedy, lambda record: results.add(record, instance, None)


def test_runs_of_an_earlier_engine_stay_as_a_board_of_their_own(folder, tmp_path):
    results, greedy, add = folder
    add(upgraded(greedy, engine="2"))
    report = suite.write_report([results.folder], tmp_path / "report", published=False)
    assert [(board.first.engine, len(board.runs)) for board in report.boards] == [("2", 1), ("1", 5)]
    assert sorted(pd.read_csv(tmp_path / "report" / "runs.csv")["engine"]) == [1] * 5 + [2]


def test_a_new_version_of_a_solver_replaces_the_old_one_only_where_it_ran(folder, tmp_path):
    results, greedy, add = folder

    def rows():
        suite.write_report([results.folder], tmp_path / "report", published=False)
        table = pd.read_csv(tmp_path / "report" / "runs.csv").query("solver.str.startswith('greedy')")
        return set(zip(table["solver"], table["split"], strict=True))

    add(upgraded(greedy, "other", code="2"))
    assert rows() == {
        ("greedy", "other"),
        ("greedy (version 1)", "random-small@1"),
        ("greedy+exact (version 1)", "random-small@1"),
    }
    add(upgraded(greedy, code="2"))
    assert rows() == {("greedy", "other"), ("greedy", "random-small@1")}


def test_the_engines_version_is_that_of_the_whole_split_in_every_shard(
    small_cases, tmp_path, monkeypatch, warm_worker
):
    affected = small_cases[1].instance
    monkeypatch.setattr("suite.harness.plan.engine_version", lambda instances: 1 + (affected in instances))
    options = {"jobs": 1, "out": tmp_path, "quiet": True, "report": False}
    assert list(suite.run("greedy", instances=small_cases[:2], shard="1/2", **options)["engine"]) == ["2"]

"""The runs in the package are those of today's code. docs/reports.md says how to make them again."""

from itertools import product

import pytest

import suite
from suite.harness.plan import engines_of
from suite.instances import load_split
from suite.instances.generation.splits import SPLIT_RECIPES, find_manifest
from suite.reports.published import read_published
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.versions import VERSIONS


@pytest.fixture(scope="module")
def records():
    return read_published().records


def test_every_built_in_solver_is_there_on_every_instance(records):
    hashes = [entry.content_hash for split in SPLIT_RECIPES for entry in find_manifest(split).entries]
    assert {(run.solver.label, run.instance.content_hash) for run in records} == set(
        product(BUILTINS, hashes)
    )


def test_they_were_made_by_this_engine_and_these_solvers(records):
    engines = engines_of(case for split in SPLIT_RECIPES for case in load_split(split))
    assert {(run.instance.split, run.engine) for run in records} == set(engines.items())
    assert {(run.solver.label, run.solver.version) for run in records} == {(n, VERSIONS[n]) for n in BUILTINS}


def test_a_plugin_alone_is_ranked_among_the_published_pricers(write_plugin, tmp_path, capsys):
    suite.run(str(write_plugin(tmp_path / "mine.py")), "random-small", limit=1, out=tmp_path, report=False)
    printed = capsys.readouterr().out
    assert all(f" {name} " in printed for name, solver in BUILTINS.items() if solver.track == "pricing")

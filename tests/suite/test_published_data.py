"""The runs in the package are those of today's code. docs/development.md says how to make them again."""

from itertools import islice, product

import pytest

import suite
from suite.harness.machine import provenance
from suite.harness.plan import engines_of
from suite.instances import load_split, manifests
from suite.instances.generation.splits import PAPER_SPLITS, find_manifest
from suite.publishing import SEEDS, outdated_solvers, published_solvers
from suite.reports.costs import read_costs, write_costs
from suite.reports.published import FOLDER, costs_of, read_published
from suite.solvers import iterate
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.plugins.choices import choose
from suite.solvers.versions import VERSIONS

PRICERS = [name for name in BUILTINS if BUILTINS[name].track == "pricing"]


@pytest.fixture(scope="module")
def records():
    return read_published().records


def test_every_built_in_solver_is_there_on_every_instance_with_every_seed(records):
    boards = [*product(SEEDS, [1]), ("random-large", 10), ("grid-large", 10)]
    expected = {
        (solver, entry.content_hash, seed, columns)
        for split, columns in boards
        for solver, entry, seed in product(
            published_solvers(split, columns), find_manifest(split).entries, range(SEEDS[split])
        )
    }
    assert {
        (r.solver.label, r.instance.content_hash, r.seed, r.protocol.columns) for r in records
    } == expected


def test_they_were_made_by_this_engine_and_these_solvers(records):
    splits = {run.instance.split for run in records}
    # A large split's instances all have the same kind of demands, so its first stands for the rest.
    limits = {split: None if find_manifest(split).name in PAPER_SPLITS else 1 for split in splits}
    engines = engines_of(case for split, limit in limits.items() for case in load_split(split, limit))
    assert {(run.instance.split, run.engine) for run in records} == set(engines.items())
    assert {(run.solver.label, run.solver.version) for run in records} == {
        (name, VERSIONS[name]) for name in BUILTINS
    }


def test_they_were_scored_against_the_references_of_the_manifests(records):
    entries = (entry for manifest in manifests() for entry in manifest.entries)
    references = {(entry.content_hash, entry.reference) for entry in entries}
    assert {(run.instance.content_hash, run.instance.reference) for run in records} <= references


def test_the_index_of_costs_is_that_of_these_runs(records):
    assert read_costs() == costs_of(records)


def test_a_plugin_alone_is_ranked_among_the_published_pricers(write_plugin, tmp_path, capsys, warm_worker):
    suite.run(str(write_plugin(tmp_path / "mine.py")), "random-small", limit=1, out=tmp_path, report=False)
    printed = capsys.readouterr().out
    assert all(f" {name} " in printed for name in PRICERS)


# `guided` magnifies last bits, which differ even between CPUs that have the same name.
@pytest.mark.parametrize("name", [name for name in PRICERS if name != "guided"])
def test_a_published_run_replays_with_the_same_iterations(name, records):
    case = load_split("random-medium", 1)[0]
    (run,) = [
        r for r in records if (r.solver.label, r.instance.name, r.seed) == (name, case.instance.name, 1)
    ]
    if run.provenance.cpu != provenance(1, 0, 0, 0).cpu:
        pytest.skip("On another kind of CPU, the last bit of a number may break a tie another way.")
    (choice,) = choose(name)
    pricer = choice.build(*choice.source.classes().values())
    pricer.load()
    steps = islice(iterate(pricer, case.instance, run.seed), len(run.trace.objective[:30]))
    assert [step.state.objective for step in steps] == pytest.approx(run.trace.objective[:30], rel=2e-6)


def test_only_what_is_outdated_or_missing_has_to_be_run_to_publish(tmp_path, monkeypatch):
    assert outdated_solvers("random-small", FOLDER, same_machine=True) == []
    assert outdated_solvers("random-small", tmp_path) == list(BUILTINS)
    monkeypatch.setitem(VERSIONS, "clique-cg", 99)
    monkeypatch.setitem(VERSIONS, "mrc", 99)
    assert set(outdated_solvers("random-small", FOLDER, same_machine=True)) == {"mrc", "clique-cg"}
    monkeypatch.setattr("suite.publishing.machine", lambda: "another (one)")
    assert outdated_solvers("random-small", FOLDER) == list(BUILTINS)


def test_publishing_runs_the_splits_that_are_published_or_named(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("suite.publishing.outdated_solvers", lambda split, *rest: asked.append(split))
    write_costs({"sinr-large@1": {}}, tmp_path)
    suite.publish(tmp_path, tmp_path, run_missing=True)
    suite.publish(tmp_path, tmp_path, run_missing=True, splits="grid-huge,office")
    assert asked == [*PAPER_SPLITS, "sinr-large", "grid-huge", "office"]


def test_the_pricing_track_is_published_only_where_it_is_quick():
    assert published_solvers("sinr-medium") == list(BUILTINS)
    for split in ("sinr-large", "grid-huge"):
        assert {BUILTINS[name].track for name in published_solvers(split)} == {"open"}


def test_publishing_with_several_columns_runs_the_pricers_that_use_them(tmp_path):
    assert outdated_solvers("random-small", tmp_path, columns=10) == ["greedy", "exact", "gnn", "guided"]
    assert outdated_solvers("grid-huge", tmp_path, columns=10) == []

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from typer.testing import CliRunner

import suite
from suite.cli import app
from suite.instances import InputError
from suite.solvers.learning.models import read_origin
from suite.solvers.learning.workers import Workers
from suite.training.data import Lessons
from suite.training.state import Training

BRIEF = ":episodes=2:updates=3"


def same(one, other):
    one, other = load_file(one), load_file(other)
    return all(np.array_equal(one[key], other[key]) for key in one)


@pytest.fixture
def last_round_wins(monkeypatch):
    scores = iter(range(1000, 0, -1))
    monkeypatch.setattr("suite.training.state.mean_iterations", lambda *_: float(next(scores)))


@pytest.mark.usefixtures("last_round_wins")
@pytest.mark.parametrize("solver", ["gnn", "rl"])
def test_an_interrupted_training_ends_as_if_it_had_not_been(solver, tmp_path, monkeypatch):
    def train(name, seed=1):
        out = tmp_path / f"{name}.safetensors"
        return suite.train(
            solver + BRIEF, "random-20", seed=seed, rounds=3, validation=1, out=out, quiet=True
        )

    advance, rounds = Training.advance, []

    def interrupted_once(self, total):
        rounds.append(len(self.curve))
        advance(self, total)
        if rounds == [0, 1, 2]:
            raise KeyboardInterrupt

    whole, other_seed = train("whole"), train("other", seed=2)
    monkeypatch.setattr(Training, "advance", interrupted_once)
    monkeypatch.setattr("suite.training.state._WORK_PER_SAVE", 0)
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    with pytest.raises(InputError, match="another training"):
        train("resumed", seed=2)
    resumed = train("resumed")
    assert rounds == [0, 1, 2, 2, 3]
    assert same(whole.path, resumed.path)
    assert not same(whole.path, other_seed.path)
    assert whole.origin.instances == resumed.origin.instances
    assert not list(tmp_path.glob("*.checkpoint"))


def test_the_round_that_validates_best_is_kept(tmp_path, monkeypatch):
    seen = []

    def score(_, pricer, workers):
        seen.append(pricer.network.mlp6[0].weight.clone().numpy())
        return [9.0, 4.0, 7.0][len(seen) - 1]

    monkeypatch.setattr("suite.training.state.mean_iterations", score)
    model = suite.train("rl" + BRIEF, "random-20", rounds=2, validation=1, out=tmp_path / "m.safetensors")
    kept = load_file(model.path)["mlp6.0.weight"]
    assert model.origin.chosen_round == 1
    assert [np.array_equal(kept, weights) for weights in seen] == [False, True, False]


def test_a_model_of_ones_own_instances_runs_by_path_and_is_flagged(small_cases, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for case in small_cases[:2]:
        suite.instances.write_instance(Path("own", f"{case.instance.name}.json"), case.instance)
    command = ["train", "gnn" + BRIEF, "--instances", "own", "--rounds", "1"]
    result = CliRunner().invoke(app, command)
    assert "suite run --solvers gnn.safetensors" in result.output
    assert "<svg" in Path("gnn.curve.svg").read_text()
    assert set(read_origin("gnn.safetensors").instances) == {c.instance.content_hash for c in small_cases[:2]}

    runs = suite.run("gnn.safetensors", instances=small_cases[1:3], jobs=1, quiet=True, report=False)
    assert runs["instance"][runs["flags"] == "trained-on"].tolist() == [small_cases[1].instance.name]
    assert len(runs) == 2

    before = Path("gnn.safetensors").read_bytes()
    assert CliRunner().invoke(app, command).exit_code == 0
    with pytest.raises(InputError, match="another --out"):
        suite.train("gnn", seed=5)
    assert Path("gnn.safetensors").read_bytes() == before


def test_held_out_instances_are_never_trained_on():
    own = [suite.instances.generate(suite.instances.Recipe("random", 12), seed) for seed in range(10)]
    lessons = Lessons.of(None, own, seed=0)
    taught = {next(lessons).name for _ in range(16)}
    assert len(taught) == 8
    assert {goal.instance.name for goal in lessons.validation(None, Workers())} == {
        each.name for each in own
    } - taught


@pytest.mark.parametrize(
    ("solver", "options", "cause"),
    [
        ("greedy", {}, "trainable"),
        ("rl:dual=false", {}, "Did you mean 'duals'"),
        ("gnn:episodes=0", {}, "at least 1"),
        ("gnn:rate=nan", {}, "at least 0"),
        ("gnn", {"rounds": -1}, "--rounds"),
        ("gnn", {"jobs": 0}, "--jobs"),
        ("gnn", {"split": "random-medum"}, "random-medium"),
        ("gnn", {"split": ""}, "at least one"),
        ("gnn", {"out": "model.pt"}, ".safetensors"),
        ("gnn", {"device": "abacus"}, "--device"),
    ],
)
def test_bad_options_are_refused_before_any_work(solver, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        suite.train(solver, **options)
    assert not list(tmp_path.iterdir())

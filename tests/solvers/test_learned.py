import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from suite.instances import InputError, Recipe, build_instance, generate, manifests, stream, verify
from suite.solvers import check_solver, iterate
from suite.solvers.engine.lp import GrowingLP
from suite.solvers.learning.models import SHIPPED, read_origin, write_model
from suite.solvers.learning.validation import goals, mean_iterations
from suite.solvers.pricers.gnn.pricer import Gnn
from suite.solvers.pricers.rl.pricer import Rl

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "model-format-1.safetensors"
SETTINGS = [
    *(Rl(model=model) for model in (None, "small", "medium", "large", "no-duals", "untrained")),
    *(Rl(model=model, search="greedy") for model in ("imitation", "rewards-only")),
    *(Gnn(scores=scores) for scores in ("network", "flat", "duals")),
    Rl(scores="duals"),
    Gnn(model="untrained"),
]


def loaded(pricer):
    pricer.load()
    return pricer


@pytest.fixture(scope="module")
def unseen():
    return list(islice((goal for goal in goals(islice(stream("random-45-val"), 99)) if goal.hard), 6))


@pytest.mark.parametrize("pricer", SETTINGS, ids=lambda pricer: f"{pricer.name}{vars(pricer)}")
def test_every_setting_keeps_the_contract(pricer):
    assert check_solver(lambda: loaded(pricer)) is None


@pytest.mark.parametrize(
    ("kind", "controls"),
    [
        (Gnn, [{"scores": "duals"}]),  # What its network adds is within the noise of so few runs.
        (Rl, [{"model": "untrained"}, {"scores": "duals"}]),
    ],
)
def test_the_shipped_weights_beat_their_controls(unseen, kind, controls):
    trained = mean_iterations(unseen, loaded(kind()))
    for control in controls:
        assert trained < 0.9 * mean_iterations(unseen, loaded(kind(**control))), control


@pytest.mark.parametrize("kind", [Gnn, Rl])
def test_proposing_solves_no_lp(kind, monkeypatch):
    instance, pricer = generate(Recipe("random", 25), 0), loaded(kind())
    state = next(iterate(pricer, instance)).state
    monkeypatch.delattr(GrowingLP, "solve")
    monkeypatch.delattr("suite.solvers.clique_cg.relaxation.Relaxation.improve")
    pricer.start(instance)
    assert instance.conflicts.clash(pricer.propose(state)) is None


@pytest.mark.parametrize("kind", [Gnn, Rl])
@pytest.mark.parametrize("positions", [[(0, 0), (9, 0), (500, 0)], [(0, 0, 0), (0, 0, 20), (0, 0, 40)]])
def test_odd_networks_are_priced(kind, positions):
    instance = build_instance("odd", "abc", np.array(positions, float), [("a", "b")])
    *_, step = islice(iterate(loaded(kind()), instance), 5)
    assert verify(instance, step.solution) == pytest.approx(instance.capacities[0])


@pytest.mark.parametrize("file", sorted(SHIPPED.glob("*.safetensors")), ids=lambda file: file.stem)
def test_a_shipped_model_is_small_and_has_seen_no_split(file):
    origin = read_origin(file)
    taken = {entry.content_hash for manifest in manifests() for entry in manifest.entries}
    assert file.stat().st_size < 2_000_000
    assert origin.command.startswith(f"suite train {file.name.partition('.')[0]}")
    assert origin.instances
    assert not taken & set(origin.instances)


def test_a_model_of_format_1_still_runs():
    assert read_origin(FORMAT_1).solver == "rl"
    assert check_solver(lambda: loaded(Rl(model=str(FORMAT_1)))) is None


def test_wrong_models_are_refused_with_the_cause(tmp_path):
    tensors, origin = load_file(FORMAT_1), read_origin(FORMAT_1)
    (tmp_path / "cut.safetensors").write_bytes(FORMAT_1.read_bytes()[:-9])
    save_file(tensors, tmp_path / "new.safetensors", {"format": "2"})
    write_model(tmp_path / "part.safetensors", dict(list(tensors.items())[1:]), origin)
    write_model(tmp_path / "nan.safetensors", {key: np.nan * value for key, value in tensors.items()}, origin)
    causes = {"cut": "damaged", "new": "upgrade", "part": "do not fit", "nan": "not finite", "no": "no such"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            Rl(model=str(tmp_path / f"{name}.safetensors")).load()
    with pytest.raises(InputError, match="for rl, not for gnn"):
        Gnn(model=str(FORMAT_1)).load()
    with pytest.raises(InputError, match="Did you mean 'large'"):
        Rl(model="larg").load()


def test_describing_a_learned_pricer_does_not_import_torch():
    code = """
import sys
from suite.solvers.pricers.gnn.pricer import Gnn
from suite.solvers.pricers.rl.pricer import Rl
assert Gnn().trained_on() and Rl().trained_on() and "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

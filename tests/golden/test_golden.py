"""The declared versions are honest: what has kept its version behaves as it did."""

import pytest

from suite.harness import referee
from suite.instances import Radio
from suite.solvers import versions
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.pricers.greedy import Greedy

from . import traces

RECORDED = traces.recorded()
AGAIN = "run `python tests/golden/traces.py`"


@pytest.mark.parametrize("name", traces.NAMES)
def test_behaviour_is_that_of_the_declared_version(name):
    assert name in RECORDED, f"There is no trace of {name}: {AGAIN}."
    now = traces.traced(name)
    if objection := traces.objection(name, RECORDED[name], now):
        pytest.fail(objection)
    assert now["versions"] == RECORDED[name]["versions"], f"A version was raised: {AGAIN}."
    if now.get("cpu") != RECORDED[name].get("cpu"):
        pytest.skip(f"It was recorded on {RECORDED[name]['cpu']}, and this is {now['cpu']}.")


def test_every_versioned_part_is_traced():
    assert versions.VERSIONS.keys() >= BUILTINS.keys()
    assert {part for trace in RECORDED.values() for part in trace["versions"]} == {
        "engine",
        *versions.VERSIONS,
    }


def lightest_first(self, state):
    return self.instance.conflicts.greedy(1 / (1 + state.weights))


@pytest.mark.parametrize(
    ("name", "change", "part"),
    [
        ("protocol", (referee, "MOST_REPEATS", 2), "engine"),
        ("model on random-30", (Radio, "jamming_radius", property(lambda radio: 100.0)), "engine"),
        ("greedy on random-30", (Greedy, "propose", lightest_first), "greedy"),
    ],
)
def test_a_change_of_behaviour_is_recorded_only_under_a_new_version(
    name, change, part, monkeypatch, tmp_path
):
    file = tmp_path / "traces.json"
    assert traces.record(file, [name]) == []
    before = file.read_text()

    monkeypatch.setattr(*change)
    monkeypatch.setattr(traces, "network", traces.network.__wrapped__)
    (objection,) = traces.record(file, [name])
    assert f"behaviour changed: raise the version of {part}" in objection
    assert file.read_text() == before

    with monkeypatch.context() as patch:
        if part == "engine":
            patch.setattr(versions, "engine_version", lambda instances: 99)
        else:
            patch.setitem(versions.VERSIONS, part, 99)
        assert traces.record(file, [name]) == []
    assert traces.recorded(file)[name]["versions"][part] == 99
    assert "went down" in traces.record(file, [name])[0]

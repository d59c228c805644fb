import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from suite.instances import (
    InputError,
    InvalidSolution,
    Recipe,
    Reference,
    from_networkx,
    generate,
    read_instance,
    read_reference,
    read_solution,
    to_networkx,
    verify,
    write_instance,
    write_solution,
)

FIXTURES = Path(__file__).parents[1] / "fixtures"
INSTANCE, SOLUTION = FIXTURES / "instance-format-1.json", FIXTURES / "solution-format-1.json"


def edited(path, folder, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    (folder / path.name).write_text(text.replace(old, new, 1), encoding="utf-8")
    return folder / path.name


def test_files_of_format_1_still_open():
    instance = read_instance(INSTANCE)
    assert instance.nodes == ("007", "NA", 3)
    assert instance.positions.tolist() == [[0, 0, 1], [24, 0, 8], [24, 30, 8]]
    assert instance.capacities.tolist() == [12, 24, 69.188632]
    assert instance.content_hash == "c64b4de7bf58ec0ac167"
    assert read_reference(INSTANCE) == Reference(8, 8)
    assert verify(instance, read_solution(SOLUTION, instance)) == 8


@pytest.mark.parametrize("listed", [False, True])
def test_an_instance_survives_a_round_trip(tmp_path, listed):
    instance = read_instance(INSTANCE) if listed else generate(Recipe("random", 30, power_mw=2), 0)
    write_instance(tmp_path / "new" / "a.json", instance, Reference(1.5, 2.5))
    again = read_instance(tmp_path / "new" / "a.json")
    assert (again.name, again.content_hash) == (instance.name, instance.content_hash)
    assert np.array_equal(again.capacities, instance.capacities)
    assert read_reference(tmp_path / "new" / "a.json") == Reference(1.5, 2.5)


def test_a_solution_survives_a_round_trip(tmp_path):
    instance = read_instance(INSTANCE)
    write_solution(tmp_path / "s.json", instance, read_solution(SOLUTION, instance))
    assert json.loads((tmp_path / "s.json").read_bytes()) == json.loads(SOLUTION.read_bytes()) | {"format": 2}


def test_networkx_reads_our_files_and_graphs_come_back_as_the_same_problem():
    assert list(nx.node_link_graph(json.loads(INSTANCE.read_bytes()), edges="edges")) == ["007", "NA", 3]
    instance = generate(Recipe("office", 23), 0)
    again = from_networkx(to_networkx(instance))
    assert again.radio == instance.radio
    for name in ("positions", "links", "capacities", "demands"):
        assert np.array_equal(getattr(again, name), getattr(instance, name))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{", "[", "not valid JSON"),
        ('"format": 1', '"format": 3', "format 3; upgrade"),
        ('"nodes"', '"points"', "At nodes: Field required"),
        ('"id": "007", ', "", r"nodes\[0\]: the node has no id"),
        ('"x": 0.0', '"x": NaN', "Node '007': x is nan, which is not a finite number"),
        ('"x": 0.0', '"x": true', "x is True"),
        ('"x": 0.0, "y": 0.0, ', "", "Node '007' has no position"),
        (', "z": 1.0', "", "Node '007' has no z"),
        ('"capacity": 12.0', '"capacity": -12.0', "007 -> NA has capacity -12"),
        ('"capacity": 12.0', '"capacity": NaN', "007 -> NA: capacity is nan"),
        ('"capacity": 12.0', '"capacity": 0', "007 -> 3 cannot be routed"),
        ('"target": 3}]', '"target": "007"}]', "to itself"),
        ('"power_mw"', '"power"', "Did you mean 'power_mw'"),
        ('"power_mw": 1.0', '"power_mw": true', "power_mw"),
        ('"radio"', '"Radio"', "Did you mean 'radio'"),
    ],
)
def test_a_malformed_instance_gets_a_message_with_the_file_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=rf"instance-format-1\.json: .*{message}"):
        read_instance(edited(INSTANCE, tmp_path, old, new))


def test_a_reference_above_its_own_bound_is_refused(tmp_path):
    with pytest.raises(InputError, match="above its upper bound"):
        read_reference(edited(INSTANCE, tmp_path, '"objective": 8.0', '"objective": 9.0'))


@pytest.mark.parametrize(
    ("old", "new", "error", "message"),
    [
        ('[["NA", 3]]', '[["007", 3]]', InvalidSolution, "007 -> 3 is not a link"),
        ('"source": "007"', '"source": "NA"', InvalidSolution, "order of the demands"),
        ('["NA", 3, 8.0]', '["NA", 3, 4.0], ["NA", 3, 4.0]', InvalidSolution, "repeated"),
        ('"share"', '"time"', InputError, r"schedule\[0\]\.share"),
    ],
)
def test_a_solution_file_that_does_not_fit_is_rejected(tmp_path, old, new, error, message):
    with pytest.raises(error, match=message):
        read_solution(edited(SOLUTION, tmp_path, old, new), read_instance(INSTANCE))

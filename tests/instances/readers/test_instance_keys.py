import json

import networkx as nx
import pytest

from suite.instances import (
    Demand,
    Edge,
    InputError,
    InputWarning,
    Radio,
    build_instance,
    from_networkx,
    read_instance,
    to_networkx,
)
from suite.instances.files.instance_files import instance_document, instance_from_document

CHAIN = "chain", "abc", [(0, 0), (25, 0), (50, 0)]
BASIC = build_instance(*CHAIN, [("a", "c")])
GENERAL = build_instance(
    *CHAIN,
    [Demand("a", ("b", "c"), 2.5)],
    Radio(channels=(1, "5GHz"), rates=((5, 6), (11, 12))),
    [
        Edge("a", "b", None, channel=1),
        Edge("a", "b", 40, channel="5GHz"),
        Edge("b", "c"),
        Edge("a", "c", 9, True),
    ],
    conflicts=[(("a", "b"), ("b", "c"))],
    radios={"b": 2},
)
OTHERS = [
    build_instance(*CHAIN, [("a", "c")], Radio(channels=2, interference="sinr", rates=((5, 6), (11, 12)))),
    build_instance(*CHAIN, [("a", "c")], links=[Edge("a", "b", 100, wired=True)]),
    build_instance("bare", [1, 2], None, [(1, 2)], Radio(interference="hops", acks=True), [Edge(1, 2, 3)]),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("instance", [BASIC, GENERAL, *OTHERS])
def test_an_instance_comes_back_the_same_from_its_file_and_from_networkx(instance):
    graph = to_networkx(instance)
    assert all(capacity > 0 for *_, capacity in graph.edges(data="capacity"))
    for document in (instance_document(instance), nx.node_link_data(graph, edges="edges")):
        assert instance_from_document(json.loads(json.dumps(document))).content_hash == instance.content_hash
    assert from_networkx(graph).content_hash == instance.content_hash


def test_only_a_pair_with_several_edges_needs_a_multigraph():
    assert [to_networkx(instance).is_multigraph() for instance in (BASIC, GENERAL)] == [False, True]


def test_a_graph_follows_a_changed_radio_but_keeps_what_the_user_changed():
    graph = to_networkx(BASIC)
    graph.graph["radio"] |= {"bandwidth_mhz": 40}
    assert from_networkx(graph).capacities == pytest.approx(2 * BASIC.capacities)
    graph.nodes["c"]["x"] = 29
    assert len(from_networkx(graph).links) == 6
    graph.edges["a", "b"]["capacity"] = 1
    graph.remove_edge("c", "b")
    edges = from_networkx(graph).listed_edges()
    assert [edge[:3] for edge in edges] == [("a", "b", 1), ("b", "a", None), ("b", "c", None)]


def with_key(folder, instance, path, key, value):
    document = part = instance_document(instance)
    document["graph"]["reference"] = {"objective": 1.0, "upper_bound": 2.0}
    document["edges"] = document["edges"] or [{"source": a, "target": b} for a, b in ("ab", "bc")]
    for step in path:
        part = part[step]
    part[key] = value
    (folder / "site.json").write_text(json.dumps(document))
    return folder / "site.json"


DEMAND = ("graph", "demands", 0)


@pytest.mark.parametrize("instance", [BASIC, GENERAL])
@pytest.mark.parametrize("path", [(), ("graph",), ("graph", "reference"), DEMAND, ("nodes", 1), ("edges", 0)])
def test_an_unknown_key_is_named_wherever_it_is_and_the_file_still_opens(tmp_path, instance, path):
    with pytest.warns(InputWarning, match=r"site\.json: Not used, of the \w+: owner"):
        assert read_instance(with_key(tmp_path, instance, path, "owner", "Kim")).nodes == instance.nodes


@pytest.mark.parametrize(
    ("instance", "path", "key", "message"),
    [
        (BASIC, DEMAND, "rate", "'rate' is an unknown key. A demand has source, target and weight"),
        (BASIC, ("edges", 0), "capcity", "Did you mean 'capacity'"),
        (GENERAL, ("edges", 0), "chanel", "Did you mean 'channel'"),
        (GENERAL, ("nodes", 0), "radio", "Did you mean 'radios'"),
        (GENERAL, ("graph",), "conflict", "Did you mean 'conflicts'"),
        (GENERAL, ("graph",), "channels", "Did you mean 'radio'"),
    ],
)
def test_a_key_that_was_meant_to_change_the_answer_is_refused(tmp_path, instance, path, key, message):
    with pytest.raises(InputError, match=message):
        read_instance(with_key(tmp_path, instance, path, key, 2))


def test_format_1_opens_as_before_with_attributes_that_format_2_has_taken_up(tmp_path):
    with pytest.warns(InputWarning, match="Not used, of the links: channel"):
        assert read_instance(with_key(tmp_path, BASIC, ("edges", 0), "channel", 6)).is_basic

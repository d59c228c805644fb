import json

import networkx as nx
import numpy as np
import pytest

from suite.instances import InputError, InputWarning, NetworkOptions, from_networkx, load_network
from suite.instances.files.instance_files import instance_document

ACROSS = NetworkOptions(demands=[("1", "3")])


def line(kind):
    graph = kind()
    graph.add_nodes_from((k, {"x": 20.0 * k, "y": 0.0, "Z": 2.0}) for k in (1, 2, 3))
    graph.add_edges_from([(1, 2, {"capacity": 6.0}), (2, 3, {"capacity": 9.0})])
    return graph


def saved(graph, form, folder):
    if form == "graphml":
        nx.write_graphml(graph, folder / "line.GraphML")
        return folder / "line.GraphML"
    (folder / "line.json").write_text(json.dumps(nx.node_link_data(graph, edges=form)))
    return folder / "line.json"


@pytest.mark.parametrize("form", ["python", "graphml", "edges", "links"])
@pytest.mark.parametrize(("kind", "capacities"), [(nx.DiGraph, [6, 9]), (nx.Graph, [6, 6, 9, 9])])
def test_every_form_of_a_graph_gives_its_links_and_undirected_means_both_ways(
    tmp_path, form, kind, capacities
):
    source = line(kind) if form == "python" else saved(line(kind), form, tmp_path)
    instance = load_network(source, ACROSS).instance
    assert instance.capacities.tolist() == capacities
    assert instance.positions.tolist() == [[20, 0, 2], [40, 0, 2], [60, 0, 2]]
    assert instance.demands.tolist() == [[0, 2]]


def test_parallel_edges_merge_at_the_lowest_rate_and_tunnels_are_not_links():
    graph = line(nx.MultiGraph)
    graph.add_edges_from([(2, 1, {"capacity": 4.0}), (1, 3, {"type": "vpn"}), (3, 3)])
    with pytest.warns(InputWarning, match="Left out|Merged"):
        assert from_networkx(graph, ACROSS).capacities.tolist() == [4, 4, 9, 9]


def test_graphml_defaults_apply():
    graph = line(nx.DiGraph)
    graph.add_edge(3, 2)
    graph.graph["edge_default"] = {"capacity": 1.5}
    assert from_networkx(graph, ACROSS).capacities.tolist() == [6, 9, 1.5]


def test_a_graph_with_pos_and_tuple_ids_and_no_edges_is_linked_by_range():
    graph = nx.Graph(demands=[((0, 0), (0, 2))], radio={"comm_range_m": 12})
    graph.add_nodes_from(((0, k), {"pos": np.array([0, 10 * k])}) for k in range(3))
    instance = from_networkx(graph)
    assert instance.nodes == ("(0, 0)", "(0, 1)", "(0, 2)")
    assert instance.links.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
    assert from_networkx(graph, NetworkOptions(radio={"comm_range_m": 21})).radio.jamming_radius == 35


def test_attributes_that_are_not_used_are_named():
    graph = line(nx.Graph)
    graph.edges[1, 2]["weight"] = 3
    assert "Not used, of the links: weight." in load_network(graph, ACROSS).notes


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.graphml", "<graphml", "not valid GraphML"),
        ("a.graphml", "<network/>", "not valid GraphML"),
        ("a.json", "[1]", "Expected a JSON object"),
        ("a.json", '{"nodes": [{"id": 1}]}', "need x and y, or latitude and longitude"),
        ("a.json", '{"nodes": [{"id": 1, "x": 0, "y": 0}], "edges": [{"source": 1}]}', "has no target"),
        (
            "a.json",
            '{"nodes": [{"id": 1, "x": 0, "y": 0}], "links": [{"source": 1, "target": 2}]}',
            "names 2",
        ),
        ("a.xlsx", "", "save its sheet as CSV"),
    ],
)
def test_a_malformed_graph_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_network(tmp_path / name, ACROSS)


def mesh_map(folder, links):
    nodes = [
        {
            "node_id": str(k),
            "owner": "someone",
            "location": {"latitude": 48.1372 + k / 5000, "longitude": 11.5756},
        }
        for k in (1, 2, 3)
    ]
    nodes += [{"node_id": "4", "location": {}}, {"node_id": "5"}]
    nodes += [{"node_id": "6", "location": {"latitude": 0, "longitude": 0}}]
    links = [{"source": a, "target": b, "type": kind, "source_tq": 0.5} for a, b, kind in links]
    (folder / "map.json").write_text(json.dumps({"timestamp": "", "nodes": nodes, "links": links}))
    return folder / "map.json"


def test_a_mesh_map_gives_its_wifi_links_between_placed_nodes_and_no_address(tmp_path):
    links = [(*pair, "wifi") for pair in ("12", "21", "23", "34", "39")] + [
        ("1", "3", "vpn"),
        ("1", "3", "other"),
    ]
    imported = load_network(mesh_map(tmp_path, links), ACROSS)
    assert imported.instance.links.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
    assert imported.instance.positions.ravel() == pytest.approx([0, 0, 0, 22.24, 0, 44.48], abs=0.01)
    assert {
        "Left out, as a cable or tunnel with no rate (--wired-rate gives one): 1 link.",
        "Left out, as having no position: 3 nodes.",
        "Left out, as an end has no position: 1 link.",
        "Merged with an earlier listing, at the lowest rate given: 2 links.",
    } <= set(imported.notes)
    shared = json.dumps([instance_document(imported.instance), imported.notes])
    assert not any(secret in shared for secret in ("48.1", "11.5", "someone"))


@pytest.mark.parametrize("links", [[], [("1", "3", "vpn")], [("1", "4", "wifi")]])
def test_a_map_that_loses_all_its_links_is_not_linked_by_range_unless_asked(tmp_path, links):
    with pytest.raises(InputError, match="None of the listed links is left"):
        load_network(mesh_map(tmp_path, links), ACROSS)
    options = NetworkOptions(to_gateway=1, ignore_links=True)
    assert len(load_network(mesh_map(tmp_path, links), options).instance.links) == 4

import pytest

from suite.instances import InputError

NORTH = 22.122
"""Metres in 0.0002 degrees of latitude, at 10 degrees north."""


def graphml(keys, body, edgedefault="undirected"):
    spaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
    return f'<graphml {spaces}>{keys}<graph edgedefault="{edgedefault}">{body}</graph></graphml>'


def key(name, domain, default=None):
    inner = "" if default is None else f"<default>{default}</default>"
    return f'<key id="{name}" attr.name="{name}" attr.type="double" {domain}>{inner}</key>'


PLANE = key("x", 'for="node"', 0) + key("y", "", 0)
NODES = '<node id="a"/><node id="b"><data key="x">25</data></node>'
EDGE = '<edge source="a" target="b"/>'


@pytest.mark.parametrize("domain", ['for="all"', 'for="edge"', ""])
def test_a_graphml_default_applies_whatever_it_is_declared_for(read, rates_of, domain):
    keys = PLANE + key("rate", domain, 6) + key("z", 'for="node"', "")
    assert rates_of(read(graphml(keys, NODES + EDGE), "net.graphml")) == {"a -> b": 6, "b -> a": 6}


def test_graphml_may_nest_graphs_and_mix_directions(read, rates_of):
    inner = '<graph edgedefault="directed"><node id="c"/><edge source="c" target="b"/></graph>'
    group = f'<node id="room">{inner}</node>'
    text = graphml(PLANE + key("rate", "", 6), NODES + group + EDGE)
    assert set(rates_of(read(text, "net.xml"))) == {"a -> b", "b -> a", "c -> b"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (NODES + '<node id="a"/>', "'a' is listed 2 times"),
        (NODES + "</graph><graph>", "holds 2 graphs"),
        (NODES + '<edge source="a" target="z"/>', "names 'z'"),
        ('<node id="a"><data key="w">1</data></node>', "the key 'w' is not declared"),
    ],
)
def test_graphml_that_would_lose_something_is_refused(read, body, message):
    with pytest.raises(InputError, match=message):
        read(graphml(PLANE, body), "net.graphml")


def test_the_pixels_of_a_drawing_are_metres_only_if_the_user_says_so(read):
    shape = '<node id="{}"><data key="g"><y:ShapeNode><y:Geometry x="{}" y="0"/></y:ShapeNode></data></node>'
    body = shape.format("a", 0) + shape.format("b", 25) + EDGE
    drawing = graphml('<key id="g" for="node" yfiles.type="nodegraphics"/>', body), "net.graphml"
    with pytest.raises(InputError, match="pixels of a drawing"):
        read(*drawing)
    assert read(*drawing, coordinates="metres").instance.positions.tolist() == [[0, 0], [25, 0]]
    assert read(*drawing, radio={"interference": "hops"}, rate=6).instance.capacities.tolist() == [6, 6]
    with pytest.raises(InputError, match="pixels of a drawing"):
        read([{"id": name, "x": x, "y": 0, "vx": 0, "vy": 0} for name, x in (("a", 0), ("b", 25))])


def feature(shape, coordinates, **properties):
    return {
        "type": "Feature",
        "geometry": {"type": shape, "coordinates": coordinates},
        "properties": properties,
    }


def collection(*features, **members):
    return {"type": "FeatureCollection", "features": list(features), **members}


A, B, C = [20, 10], [20, 10.0002], [20, 10.0004]
POINTS = [feature("Point", place, name=name) for name, place in zip("abc", (A, B, C), strict=True)]


def test_geojson_points_are_nodes_and_lines_between_them_are_links(read, rates_of):
    lines = [
        feature("LineString", [A, [20.1, 10], B], rate=6),
        feature("MultiLineString", [[[0, 1], [1, 1]]], rate=9, **{"from": "b", "to": "c"}),
        feature("LineString", [A, [21, 11]]),
    ]
    imported = read(collection(*POINTS, *lines, feature("Polygon", [])), "site.geojson")
    assert imported.instance.positions[:, 1] == pytest.approx([0, NORTH, 2 * NORTH], abs=0.002)
    assert rates_of(imported) == {"a -> b": 6, "b -> a": 6, "b -> c": 9, "c -> b": 9}
    assert {
        "Left out, as not joining two points: 1 line.",
        "Left out, as no point or line: 1 Polygon.",
    } <= set(imported.notes)


def test_geojson_in_web_mercator_gives_true_distances(read):
    # At 60 degrees north, the projection doubles every length.
    points = [feature("Point", [x, 8399737.89], id=name) for name, x in (("a", 0), ("b", 50))]
    imported = read(collection(*points, crs={"type": "name", "properties": {"name": "EPSG:3857"}}))
    assert imported.instance.positions[1, 0] == pytest.approx(25, abs=0.1)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([], "no Point features"),
        ([*POINTS, feature("Point", "here")], "Feature 4 is not valid GeoJSON"),
        ([*POINTS, 7], "Feature 4 is not valid GeoJSON"),
        ([*POINTS, feature("Point", A, name="d"), feature("LineString", [A, B])], "both 'a' and 'd'"),
    ],
)
def test_unclear_geojson_is_refused(read, features, message):
    with pytest.raises(InputError, match=message):
        read(collection(*features))


def test_a_json_list_gives_nodes_or_links(read):
    nodes = [{"name": "a", "x": "0", "y": "0"}, {"name": "b", "pos": None, "x": 25, "y": 0}]
    assert read(nodes).instance.positions.tolist() == [[0, 0], [25, 0]]
    assert read([{"source": "a", "target": "b", "rate": 6}]).instance.capacities.tolist() == [6, 6]


@pytest.mark.parametrize(("metric", "rate"), [("ETX", 25), ("babel", 100)])
def test_the_cost_in_netjson_counts_only_as_etx(read, rates_of, metric, rate):
    graph = {
        "type": "NetworkGraph",
        "protocol": "olsr",
        "metric": metric,
        "nodes": [{"id": "a"}, {"id": "b", "properties": {"gateway": True}}],
        "links": [{"source": "a", "target": "b", "cost": 4}],
    }
    for data in (graph, {"type": "NetworkCollection", "collection": [graph]}):
        imported = read(data, rate=100, demands=[])
        assert rates_of(imported) == {"a -> b": rate, "b -> a": rate}
        assert imported.instance.listed_demands() == [("a", "b", 1)]


def mesh_map(**changes):
    nodes = [
        {
            "node_id": name,
            "is_online": True,
            "is_gateway": name in "ad",
            "location": {"latitude": y, "longitude": 20},
        }
        | changes.get(name, {})
        for name, y in zip("abcde", (10, 10.0002, 10.0004, 10.0006, 10.1), strict=True)
    ]
    links = [
        {"type": "wifi", "source": pair[0], "target": pair[1], "source_tq": 1, "target_tq": 0.5}
        | changes.get(pair, {})
        for pair in ("ab", "bc", "cd")
    ]
    return {"nodes": nodes, "links": links}


def test_a_mesh_map_is_solved_to_its_own_gateways_with_nothing_typed(read, rates_of):
    imported = read(mesh_map(), demands=[], rate=10)
    assert imported.instance.listed_demands() == [("b", ("a", "d"), 1), ("c", ("a", "d"), 1)]
    assert (rates_of(imported)["a -> b"], rates_of(imported)["b -> a"]) == (10, 5)
    assert "Left out as unroutable: 1 demand." in imported.notes


@pytest.mark.parametrize(
    "changes",
    [
        {"d": {"is_online": False}},
        {"cd": {"source_tq": 0, "target_tq": 0}},
        {"d": {"location": {"latitude": 10000600, "longitude": 20}}},
        {"d": {"location": {"latitude": 10.0006}}},
    ],
)
def test_an_offline_node_a_dead_link_or_a_bad_position_carries_no_traffic(read, rates_of, changes):
    assert set(rates_of(read(mesh_map(**changes)))) == {"a -> b", "b -> a", "b -> c", "c -> b"}


def test_a_refusal_for_lack_of_a_route_says_what_was_left_out(read):
    with pytest.raises(InputError, match=r"a -> b cannot be routed.*delivering nothing: 1 directed link"):
        read(mesh_map(ab={"source_tq": 0}))


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("a.kml", "<kml/>", "KML"),
        ("a.xml", '<kml xmlns="http://www.opengis.net/kml/2.2"/>', "KML"),
        ("a.GML", "graph [ ]", "GML"),
        ("a.ods", "", "an OpenDocument spreadsheet"),
        ("a.json", {"type": "Topology"}, "TopoJSON"),
    ],
)
def test_another_known_format_is_named_with_those_that_are_read(read, name, content, called):
    with pytest.raises(InputError, match=f"This is {called}, which is not read.*GeoJSON"):
        read(content, name)

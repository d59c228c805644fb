import pytest

from suite.instances import InputError, NetworkOptions, load_network

CLEAN = "id,x,y,z\n007,0,0,1.5\nNA,20.5,1,2\n7,40,3.25,2\n"


@pytest.fixture
def load(tmp_path):
    def load(text, links=None, demands_table=None, **options):
        for name, content in (("nodes", text), ("links", links), ("demands", demands_table)):
            if content is not None:
                (tmp_path / f"{name}.csv").write_bytes(
                    content if isinstance(content, bytes) else content.encode()
                )
                options |= {} if name == "nodes" else {f"{name}_file": tmp_path / f"{name}.csv"}
        if not options.keys() & {"demands", "demands_file", "to_gateway", "random_demands"}:
            options["random_demands"] = 1
        return load_network(tmp_path / "nodes.csv", NetworkOptions(**options))

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "# " + CLEAN.replace(",", "   ").replace("\n7", "\n\n# a comment\n  7"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",\n") + ",,,,\n",
        "Node positions (x, y)\n\n" + CLEAN,
        'sep=,\n"Survey, 2nd floor",,,\n,,,\n' + CLEAN.replace("NA", '"NA"'),
        CLEAN.replace("id,x,y,z", "moteid,x_location,Y Location,Height (m)"),
        CLEAN.replace("id,x,y,z", ",posX,ypos,antenna_height"),
        "room,z,y,x,Name\nhall,1.5,0,0,007\nhall,2,1,2.05e1,NA\n,2,3.25,40,7",
        "id,x (cm),y_m,z_mm\n007,0,0,1500\nNA,2050,1,2000\n7,4000,3.25,2000\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(load, text):
    instance = load(text).instance
    assert instance.nodes == ("007", "NA", "7")
    assert instance.positions.tolist() == [[0, 0, 1.5], [20.5, 1, 2], [40, 3.25, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,x,y\n", "no rows"),
        ("1 0 0\n2 5 5\n", "No header names the columns x and y"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("20.5", "20,5"), "Line 3 has 5 cells, but the header has 4"),
        (CLEAN.replace("20.5", "," * 20 + "1"), "Line 3 has 24 cells"),
        (CLEAN.replace("NA", '"NA'), "quote is not closed"),
        ("id\t\tx\ty\tz\nfirst-node\t1\t2\t3\n", "one tab between columns"),
        ("id x y floor\na 0 0 1\nb 5 1\n", "Line 3 has 3 cells"),
        ("Title\n\n" + CLEAN.replace("20.5", "NaN"), "Line 5: x is 'NaN', which is not a finite number"),
        (CLEAN.replace("20.5", "20 ft"), "Line 3: x is '20 ft'"),
        (CLEAN.replace("20.5", ""), "Line 3 has no x"),
        (CLEAN.replace("1.5", ""), "Line 2 has no z.*--default-z"),
        (CLEAN.replace("NA", ""), "Line 3 has no id"),
        (CLEAN.replace("NA", "7"), "'7' is listed 2 times"),
        (CLEAN + "Total,60.5,4.25,5.5\n", "row of totals"),
        ("id;x;y\na;0;0\nb;1,234;0\n", "'1,234', whose comma is ambiguous"),
        ("id;x;y\na;0,5;0\nb;1.234;0\n", "'1.234', but other numbers have a decimal comma"),
        (CLEAN.replace(",z", ",z_above_floor"), "Is 'z_above_floor' the z"),
        ("id,x,y,height,elevation\na,0,0,1,2\n", "Both 'height' and 'elevation'"),
        ("id,x,y\na,12.3731,51.3397\nb,12.3733,51.3398\n", "look like degrees"),
        ("id,x,y\na,12.3731,51.3397\nb,12.3733,51.3398\nc,12.374,51.34\nd,9.9,53.5\n", "look like degrees"),
        ("id,lat,lon\na,151.2,-33.8\nb,151.2,-33.8\n", "151.2 is not a latitude"),
    ],
)
def test_a_table_that_is_wrong_or_ambiguous_is_refused_with_the_cause(load, text, message):
    with pytest.raises(InputError, match=rf"nodes\.csv: .*{message}"):
        load(text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,lat,lon\na,60,10\nb,60.0002,10\nc,60,10.0004\n", {}),
        ("id,x,y,Longitude,Latitude\na,1,1,179.9998,60\nb,2,2,179.9998,60.0002\nc,3,3,-179.9998,60\n", {}),
        ("id,x,y\na,10,60\nb,10,60.0002\nc,10.0004,60\n", {"coordinates": "degrees"}),
    ],
)
def test_degrees_become_local_metres(load, text, options):
    # At 60 degrees north, a degree of latitude is 111,412 m and one of longitude 55,800 m.
    positions = load(text, **options).instance.positions
    assert positions.ravel() == pytest.approx([0, 0, 0, 22.282, 22.320, 0], abs=0.002)


def test_map_grid_coordinates_lose_their_origin(load):
    positions = load("id,easting,northing\na,317000.5,5690000\nb,317010.5,5690020\n").instance.positions
    assert positions.tolist() == [[0.5, 0], [10.5, 20]]


def test_a_network_of_centimetres_can_be_declared(load):
    assert load("x,y\n0,0\n0.05,0\n", coordinates="metres").instance.positions.tolist() == [[0, 0], [0.05, 0]]


def test_missing_heights_can_be_given(load):
    assert load(CLEAN.replace("1.5", ""), default_z=3).instance.positions[:, 2].tolist() == [3, 2, 2]


def test_nodes_without_a_position_are_counted_unless_a_demand_needs_them(load):
    text = CLEAN + "lost,,,\ngone,NA,NA,NA\n"
    imported = load(text, to_gateway="7")
    assert imported.instance.demands.tolist() == [[0, 2], [1, 2]]
    assert "Left out, as having no position: 2 nodes." in imported.notes
    with pytest.raises(InputError, match="needs node 'lost', which has no position"):
        load(text, demands=[("lost", "7")])


def rates(instance):
    return {instance.describe(link): rate for link, rate in enumerate(instance.capacities.tolist())}


def test_a_link_table_gives_rates_both_ways_and_the_lowest_of_repeats(load):
    table = "From,To,Rate (kbit/s),type\n007,NA,9000,wifi\n007,NA,6000,wifi\n007,NA,,\nNA,7,,VPN\n"
    imported = load(CLEAN, links=table)
    assert rates(imported.instance) == {"007 -> NA": 6, "NA -> 007": 6}
    assert "Merged with an earlier listing, at the lowest rate given: 2 links." in imported.notes


def test_a_link_table_with_a_row_for_each_direction_keeps_both_rates(load):
    table = "source,target,capacity\n007,NA,6\nNA,007,9\n"
    assert rates(load(CLEAN, links=table).instance) == {"007 -> NA": 6, "NA -> 007": 9}
    with pytest.raises(InputError, match=r"^\S*links\.csv: .*NA -> 7 has only one"):
        load(CLEAN, links=table + "NA,7,5\n")
    one_way = load(CLEAN, links=table + "NA,7,5\n", link_direction="one-way")
    assert rates(one_way.instance) == {"007 -> NA": 6, "NA -> 007": 9, "NA -> 7": 5}


def test_long_links_are_refused_or_dropped_and_the_range_for_a_route_is_named(load):
    nodes, links = "id,x,y\na,0,0\nb,20,0\nc,60,0\n", "source,target\na,b\nb,c\na,c\n"
    assert set(rates(load(nodes, links=links, drop_long_links=True).instance)) == {"a -> b", "b -> a"}
    with pytest.raises(InputError, match=r"a -> c cannot be routed.*--comm-range 40 connects"):
        load(nodes, links=links, drop_long_links=True, demands=[("a", "c")])
    with pytest.raises(InputError, match="None of the listed links is left"):
        load(nodes, links="source,target\na,c\n", drop_long_links=True)


@pytest.mark.parametrize(
    "table", ["source,target\n007,7\nNA,007", "Dst;SRC;note\n7;007;\n007;NA;x", "007 7\nNA 007"]
)
def test_demands_come_from_a_table_with_or_without_a_header(load, table):
    assert load(CLEAN, demands_table=table, demands=[(7, "NA")]).instance.demands.tolist() == [
        [0, 2],
        [1, 0],
        [2, 1],
    ]


def test_random_demands_are_distinct_routable_and_repeatable(load):
    islands = CLEAN + "far,900,0,0\n"
    drawn = load(islands, random_demands=6).instance.demands.tolist()
    assert sorted(drawn) == [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]
    assert drawn == load(islands, random_demands=6).instance.demands.tolist()
    assert drawn != load(islands, random_demands=6, seed=1).instance.demands.tolist()
    with pytest.raises(InputError, match="Only 6 pairs"):
        load(islands, random_demands=7)


def test_unroutable_demands_are_dropped_only_on_request(load):
    islands = CLEAN + "far,900,3.25,2\n"
    with pytest.raises(InputError, match=r"far -> 7 cannot be routed.*--comm-range 860 .*--drop-unroutable"):
        load(islands, to_gateway="7")
    assert "Left out as unroutable: 1 demand." in load(islands, to_gateway="7", drop_unroutable=True).notes

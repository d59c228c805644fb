from pathlib import Path

import pytest

from suite.instances import InputError

MARKED = "id,x,y,gateway,load (kbit/s)\na,0,0,yes,\nb,25,0,,500\nc,50,0,no,0\nd,75,0,,2000\ne,100,0,x,\n"


def demands(imported):
    return imported.instance.listed_demands()


@pytest.mark.parametrize(
    "table",
    [
        "source,target,rate_mbps\nb,a,20\nc,a,1\na,c,0\n",
        "src;dst;Traffic (kbit/s)\nb;a;20000\nc;a;1000\n",
        "from,to,load,unit\nb,a,2.5,MB/s\nc,a,1,Mbps\n",
        "source,target,weight\nb,a,20\nc,a,1\n",
        ",a,b,c\na,0,0,\nb,20,7,0\nc,1,0,-\n",
        "Busy hour\nkbit/s\tc\ta\nb\t\t20000\nc\t\t1000\n",
        ",a,b,Remarks\nb,20,0,busy\nc,1,0,\n",
        "from\\to,a,b\nb,20,0\nc,1,0\n",
    ],
)
def test_loads_come_from_a_table_or_a_matrix(read, table):
    assert demands(read(demands_table=table)) == [("b", "a", 20), ("c", "a", 1)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("source,target,load\nb,a,2\nc,a,\n", "Line 3 has no load, though others do"),
        ("source,target,load\nb,a,-2\n", "Line 2 has load -2"),
        ("source,target,peak load\nb,a,2\n", "Is 'peak load' the weight"),
        ("source,target\nb,a\nb,z\n", "Line 3 names 'z'"),
        ("source,target\nb,b\n", "Line 2 is a demand from a node to itself"),
        ("client,server\nb,a\n", "If it is a header, call its columns source and target"),
        (",a,b,Total\na,0,1,1\nb,2,0,2\n", "The header names 'Total'"),
        (",a,b\na,0,1\na,2,0\n", "Line 3 names 'a' again"),
        ("to\\from,a,b\na,0,1\nb,2,0\n", "sources down the side"),
        (",A,B\na,0,1\nb,2,0\n", "The header names 'A'.*Did you mean 'a'"),
        ("b,a,20\n", "No header names"),
    ],
)
def test_an_unclear_table_of_demands_is_refused_by_its_name(read, table, message):
    with pytest.raises(InputError, match=rf"^demands\.csv: .*{message}"):
        read(demands_table=table)


def test_a_matrix_of_numbers_alone_is_not_read_as_if_they_were_ids(read):
    with pytest.raises(InputError, match="No header names"):
        read("id,x,y\n1,0,0\n2,9,0\n3,5,5\n", demands_table="0,2,3\n1,0,2\n3,1,0\n")


def test_demands_from_several_files_and_options_add_up(read):
    Path("up.csv").write_text("source,target,load\nb,a,3\n")
    Path("down.csv").write_text("a,c\n")
    imported = read(demands_file=["up.csv", "down.csv"], demands=[("b", ["a", "c"], 2)])
    assert demands(imported) == [("b", "a", 3), ("a", "c", 1), ("b", ("a", "c"), 2)]
    assert "A demand that states no load or weight has 1." in imported.notes


def test_every_other_node_sends_to_or_receives_from_any_gateway(read):
    assert demands(read(to_gateway=["a", "c"])) == [("b", ("a", "c"), 1)]
    assert demands(read(from_gateway="b")) == [("b", "a", 1), ("b", "c", 1)]


def test_the_nodes_may_mark_their_gateways_and_state_their_loads(read):
    gateways = ("a", "e")
    assert demands(read(MARKED, demands=[])) == [("b", gateways, 0.5), ("d", gateways, 2)]
    assert demands(read(MARKED, from_gateway="marked")) == [(gateways, "b", 0.5), (gateways, "d", 2)]
    with pytest.raises(InputError, match="Line 6 has no load"):
        read(MARKED, to_gateway="a")
    with pytest.raises(InputError, match="No node is marked as a gateway"):
        read(to_gateway="marked")


def test_a_demand_of_an_offline_node_is_refused_unless_unroutable_ones_are_dropped(read):
    nodes, asked = "id,x,y,online\na,0,0,1\nb,25,0,1\nc,9,0,0\n", [("a", "b"), ("c", "b")]
    with pytest.raises(InputError, match="needs node 'c', which is offline"):
        read(nodes, demands=asked)
    assert demands(read(nodes, demands=asked, drop_unroutable=True)) == [("a", "b", 1)]


def test_thousands_of_nodes_share_one_list_of_gateways(read):
    nodes = "id,x,y\n" + "".join(f"{k},{k % 60 * 25},{k // 60 * 25}\n" for k in range(3000))
    instance = read(nodes, to_gateway=range(0, 3000, 100)).instance
    assert (len(instance.demands), len(instance.commodities.roots)) == (2970, 1)

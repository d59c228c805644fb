import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from suite.instances import InputError, NetworkOptions, load_network


@pytest.mark.parametrize(
    "text",
    [
        'id\tx\ty\tnote\na\t0\t0\troof\nb\t20\t0\t"\nc\t40\t0\t"\nd\t9\t9\tmast\n',
        'id\tx\ty\tnote\na\t0\t0\t"roof\nb\t20\t0\nc\t40\t0\t5"\nd\t9\t9\t"\n',
        'id\tx\ty\tnote\tmore\na\t0\t0\t\t"\nb\t20\t0\t"\t\nc\t40\t0\nd\t9\t9\n',
        'id x y note\na 0 0 roof\nb 20 0 "\nc 40 0 "\nd 9 9 "a mast"\n',
        'id,x,y\na,0,0\n# moved,"again\nb,20,0\nc,40,0\n# to the 5" pipe\nd,9,9\n',
        'id,x,y\na,0,0\n"# a remark, in quotes",,\nb,20,0\nc,40,0\nd,9,9\n',
        'id,x,y,note\na,0,0,"on the roof,\nnorth side"\nb,20,0,5" pipe\nc,40,0\nd,9,9\n',
        'id,"x\n(m)","y\n(m)"\na,0,0\nb,20,0\nc,40,0\nd,9,9\n',
        "Survey from May to June\nby Kim\nid,x,y\na,0,0\nb,20,0\nid,x,y\nc,40,0\nd,9,9\n",
    ],
)
def test_no_quote_mark_or_title_swallows_a_row(read, text):
    instance = read(text).instance
    assert instance.nodes == ("a", "b", "c", "d")
    assert instance.positions[:, 0].tolist() == [0, 20, 40, 9]


@pytest.mark.parametrize(
    "rows", ['b,20,0,"\nc,40,0,"\n', 'b,20,0,"mast\nc,40,0,pole"\n', 'b,20,0,,"\nc,40,0,",\n', 'b,20,0,"\n']
)
def test_ditto_marks_that_are_valid_csv_are_refused_by_their_line(read, rows):
    with pytest.raises(InputError, match="On line 3, a quote is not closed"):
        read(f"id,x,y,note,more\na,0,0,roof\n{rows}d,9,9\n")


def test_a_ditto_mark_is_never_taken_for_a_value(read):
    with pytest.raises(InputError, match=r"links\.csv: Line 3: type is a ditto mark"):
        read(links_table='source\ttarget\ttype\na\tb\tcable\nb\tc\t"\n')


@settings(max_examples=60, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab,;\t" #', max_size=6), min_size=2, max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_row_for_row(read, remarks, separator):
    text = io.StringIO()
    rows = [(name, 5 * k, 0, remark) for k, (name, remark) in enumerate(zip("abcde", remarks, strict=False))]
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([("id", "x", "y", "note"), *rows])
    assert read(text.getvalue()).instance.positions[:, 0].tolist() == [row[1] for row in rows]


def test_every_skipped_line_and_every_row_that_looks_skipped_is_named(read):
    notes = read("Site plan\nid,x,y\na,0,0\n# c,5,5\nb,25,0\n#9,28,0\n").notes
    assert "nodes.csv: Skipped above the header: 1 line, from 'Site plan'." in notes
    assert "nodes.csv: Skipped as comments: 1 line, from line 4." in notes
    assert "Read as a node, not as a comment: #9. A comment starts with '# '." in notes


def test_a_row_whose_ids_are_names_of_columns_is_a_row(read, rates_of):
    imported = read("source,target,rate\nsrc,dst,5\nx,y,6\n", demands=[("src", "dst")])
    assert rates_of(imported) == {"src -> dst": 5, "dst -> src": 5, "x -> y": 6, "y -> x": 6}


@pytest.mark.parametrize(
    ("text", "east"),
    [
        ("id,x,y,unit\na,0,0,ft\nb,50,0,ft\n", 15.24),
        ("id,x,y,unit\na,0,0,4B\nb,25,0,7\n", 25),
        ("id,x,y\na,0 cm,0 m\nb,2500 cm,0 m\n", 25),
        ("site,site_x_yd,site_y_yd\na,0,0\nb,10,0\n", 9.144),
    ],
)
def test_a_unit_of_length_counts_wherever_it_is_given(read, text, east):
    assert read(text).instance.positions[1, 0] == pytest.approx(east)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x (km),y\na,0,0\nb,0.02,0\n", "only one has a unit"),
        ("id,x,y,coord_units\na,0,0,px\nb,20,0,px\n", "Line 2: coord_units is 'px'"),
        ("id,x,y\na,0,0\nb,20,0\nc,1e300,0\n", "Line 4: x is '1e300', which is too far out"),
        ("id,px,py\na,0,0\nb,20,0\n", "columns x and y.*'id,px,py': if that is the header"),
        ("id,x,y\na,0,0\nb,5,0\na,9,9\n", r"'a' is listed 2 times \(Line 2; Line 4\)"),
    ],
)
def test_a_refusal_says_where_and_what_to_change(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_faulty_position_is_left_out_only_if_no_link_needs_it(read):
    nodes = "id,lat,lon\na,10,20\nb,10.0002,20\nc,unknown,20\n"
    imported = read(nodes, links_table="source,target\na,b\n")
    assert imported.instance.nodes == ("a", "b")
    assert "Taken as no position, since it is not valid: c." in imported.notes
    for options in ({}, {"links_table": "source,target\na,b\nb,c\n"}):
        with pytest.raises(InputError, match=r"nodes\.csv: Line 4: lat is 'unknown'"):
            read(nodes, **options)


def workbook(path, **sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


NODES = [["Survey"], [], ["id", "x", "y"], [1, 0, 0], [2.0, 25.5, 0], ["007", 50, 0]]


def test_one_workbook_gives_nodes_links_and_demands(tmp_path, rates_of):
    links = [["from", "to", "rate (kbit/s)"], [1, 2, 6000], [2, "007", 9000]]
    demands = [["source", "target", "load"], [1, "007", 0.5]]
    path = workbook(tmp_path / "site.xlsx", Traffic=demands, Links=links, Sheet3=NODES, empty=[])
    imported = load_network(path, NetworkOptions(links_file=path, demands_file=path))
    assert rates_of(imported) == {"1 -> 2": 6, "2 -> 1": 6, "2 -> 007": 9, "007 -> 2": 9}
    assert imported.instance.positions[:, 0].tolist() == [0, 25.5, 50]
    assert imported.instance.listed_demands() == [("1", "007", 0.5)]
    notes = load_network(path, NetworkOptions(to_gateway=1)).notes
    assert "site.xlsx: The nodes are from sheet 'Sheet3', not from 'Traffic', 'Links'." in notes


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"old": NODES, "new": NODES}, "'old' and 'new' could both hold the nodes"),
        ({"s": [*NODES, [4, "=B4+5", "=C4"]]}, "Sheet 's', row 7: x is '=B4\\+5'"),
        ({"s": []}, "empty"),
    ],
)
def test_an_unclear_workbook_is_refused(tmp_path, sheets, message):
    with pytest.raises(InputError, match=message):
        load_network(workbook(tmp_path / "site.xlsx", **sheets), NetworkOptions(to_gateway=1))

"""An engineer's jobs on the solution page, in real browsers."""

import csv
import math
import re
import socket
from dataclasses import replace

import numpy as np
import pytest
from browsers import ChromiumTab, FirefoxTab
from plain_plans import plain_frame
from pydantic import TypeAdapter

import suite
from suite.instances import Demand, Edge, NetworkOptions, Radio, build_instance
from suite.reports import drawing, plans, solution_page, solution_view

DESKTOP, PHONE = (1280, 800), (360, 740)
MACS = [f"14-15-92-00-12-91-{k // 12:02x}-{k % 12:02x}" for k in range(144)]


@pytest.fixture(scope="module")
def chromium(browser):
    return ChromiumTab(browser)


@pytest.fixture(scope="module")
def firefox(program, library, tmp_path_factory):
    path, folder = program("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = library("marionette_driver.marionette").Marionette(
        bin=path, port=port, headless=True, workspace=str(folder), gecko_log=str(folder / "log")
    )
    driver.start_session()
    yield FirefoxTab(driver)
    driver.quit(in_app=False)
    driver.cleanup()


@pytest.fixture(
    params=[(name, size) for name in ("chromium", "firefox") for size in (DESKTOP, PHONE)],
    ids=lambda param: f"{param[0]}-{param[1][0]}",
)
def visit(request):
    """Opens a page in each browser and size. It must raise no error, and never be wider than the screen."""
    name, size = request.param
    tab = request.getfixturevalue(name)
    yield lambda path: tab.open(path, size)
    assert tab.run("faults") == []
    assert tab.run("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def show(chromium, tmp_path):
    """Opens the page of a network's plain frame."""
    yield lambda instance, **given: chromium.open(written(tmp_path, instance, **given), DESKTOP)
    assert chromium.run("faults") == []


def written(folder, instance, bottlenecks=(), notes=()):
    frame = plain_frame(instance)
    page = solution_page(instance, frame.solution, bottlenecks, notes, frame=frame)
    (folder / "page.html").write_text(page, "utf-8")
    return folder / "page.html"


def grid(names, side, demands):
    return build_instance(
        "grid", names, [(25 * (k % side), 25 * (k // side)) for k in range(len(names))], demands
    )


def chain(demands, radio=None, links=None, **more):
    return build_instance(
        "chain", list("abcd"), [(20 * k, k % 2) for k in range(4)], demands, radio, links, **more
    )


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def on_screen(tab, selector):
    (x, y), window = middle(tab.boxes(selector)[0]), tab.boxes(".window")[0]
    return window["left"] < x < window["right"] and max(window["top"], 0) < y < min(
        window["bottom"], tab.run("innerHeight")
    )


def find(tab, text):
    tab.run("document.querySelector('.search input').value = ''")
    tab.press(".search input", *text, "Enter")
    tab.settle()


def rows(tab, selector=".details tbody tr"):
    return tab.each(selector, "[...item.cells].map((cell) => cell.textContent.trim())")


def labelled_at(tab, selector, name):
    return middle(tab.boxes(selector)[tab.texts(selector).index(name)])


@pytest.fixture(scope="module")
def testbed(tmp_path_factory):
    """Every link has a price, and the worst one's is under 3% of the total."""
    instance = grid(MACS, 12, [(MACS[k], MACS[143 - k]) for k in range(40)])
    prices = 1 / (8 + np.arange(len(instance.links)))
    bottlenecks = list(zip(np.roll(np.arange(len(prices)), -2), prices / prices.sum(), strict=True))
    assert instance.ends(bottlenecks[0][0]) == (MACS[1], MACS[0])
    return written(tmp_path_factory.mktemp("testbed"), instance, bottlenecks)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Its page, and the links of each slot. Node 142 comes first, to be found by mistake."""
    names = [142, *range(1, 54)]
    instance = grid(names, 9, [(node, 1) for node in names if node != 1])
    slots = [[instance.ends(link) for link in links] for links in plain_frame(instance).slots]
    return written(tmp_path_factory.mktemp("lab"), instance), slots


@pytest.fixture(scope="module")
def first_example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "nodes.csv").write_text("id,x,y\nroof,0,0\nhall,22,4\nlab,41,-9\nshed,63,2\ngate,88,5\n")
    answer = suite.solve(
        folder / "nodes.csv", NetworkOptions(to_gateway="roof"), slots=40, out=folder / "out.json"
    )
    return (
        answer,
        folder / "out.html",
        list(csv.DictReader((folder / "out.frame.csv").read_text().splitlines())),
    )


def test_the_worst_bottleneck_stands_out_and_its_row_leads_to_it(visit, testbed):
    tab = visit(testbed)
    radii = tab.each(".bottlenecks circle", "item.r.baseVal.value")
    assert [(radius / radii[0]) ** 2 for radius in radii] == pytest.approx(
        [8 / (8 + k) for k in range(10)], 1e-3
    )
    assert tab.texts(".foremost") == ["#1: 2.93%"]
    assert tab.run("document.documentElement.scrollHeight") < 3000
    assert rows(tab, ".bottleneck-list tbody tr")[0][1::2] == ["…00-01 → …00-00", "2.93%"]

    tab.click(".bottleneck-list tbody tr button")
    tab.settle()
    assert on_screen(tab, ".halo")
    assert tab.boxes(".halo")[0]["width"] > 45
    assert math.dist(middle(tab.boxes(".halo")[0]), middle(tab.boxes(".bottlenecks .worst")[0])) < 2
    assert "Bottleneck #1" in tab.text(".summary")
    assert {MACS[0], MACS[1]} <= set(tab.texts(".details .choices button"))


def test_the_page_shows_the_frame_that_is_in_its_table(visit, first_example):
    answer, page, table = first_example
    tab = visit(page)
    assert tab.texts(".headlines b")[:2] == [
        f"{plan.objective:.6g} Mbit/s" for plan in (answer.frame.solution, answer.solution)
    ]
    assert tab.text(".plans [aria-pressed=true]") == "Frame, 40 slots"
    shown = tab.run("""Array.from({ length: 40 }, () => {
        document.querySelector("[data-step='1']").click();
        return document.querySelector("output").textContent;
    })""")
    links = [
        (int(said.split(":")[0].split()[1]), *ends)
        for said in shown
        for ends in re.findall(r"(\w+) → (\w+)", said)
    ]
    assert sorted(links) == sorted(
        (int(row["slot"]), row["source"], row["target"]) for row in table if row["source"]
    )

    tab.click(".plans button:last-child")
    assert "This is not the frame" in tab.text(".about")


def test_a_cell_of_the_chart_shows_its_link_on_the_map(visit, first_example):
    _, page, table = first_example
    row = next(row for row in table if row["slot"] == "10")
    tab = visit(page)
    tab.run("document.querySelector('.slots').scrollIntoView({ block: 'end' })")
    x, y = labelled_at(tab, ".slots .step", "10")[0], labelled_at(tab, ".slots .node", row["source"])[1]
    assert tab.run(f"document.elementFromPoint({x}, {y}).getAttribute('class')") == "sends"
    tab.click_at(x, y)
    tab.settle()
    assert f"{row['source']} → {row['target']}" in tab.text("output")
    assert tab.text(".details h2") == f"Node {row['source']}"
    sender = middle(tab.boxes(".halo")[0])
    assert min(math.dist(sender, middle(box)) for box in tab.boxes(".jamming circle")) < 2


def test_a_node_is_found_with_its_links_load_and_slots(visit, lab):
    page, slots = lab
    (slot, receiver), *others = [
        (k, to) for k, links in enumerate(slots) for sender, to in links if sender == 42
    ]
    assert not others
    tab = visit(page)
    find(tab, "42")
    assert on_screen(tab, ".halo")
    assert on_screen(tab, ".labels .strong")
    assert re.fullmatch(rf"Node 42 sends [\d.]+ Mbit/s, and transmits in slot {slot}\.", tab.text(".summary"))
    assert [f"42 → {receiver}", str(slot)] in [cells[::2] for cells in rows(tab)]
    assert tab.texts(".slots .node.strong") == ["42"]

    tab.click(".details .choices button")
    assert tab.text("output").startswith(f"Slot {slot}:")


def test_the_map_obeys_buttons_and_keys_and_keeps_its_zoom_when_resized(visit, lab):
    tab = visit(lab[0])

    def view():
        """The width of the network in pixels, and where its middle is from the map's."""
        tab.settle()
        scale, x, y = tab.run(
            "(({ k, x, y }) => [k, x, y])(d3.zoomTransform(document.querySelector('.map')))"
        )
        window = tab.boxes(".window")[0]
        return pytest.approx([200 * scale, x - window["width"] / 2, y - window["height"] / 2], abs=1)

    home = view()
    tab.click("[data-zoom=in]")
    zoomed = view().expected
    assert zoomed[0] == pytest.approx(1.6 * home.expected[0])
    tab.press(".map", "ArrowRight")
    assert view() == [zoomed[0], zoomed[1] - 40, zoomed[2]]
    tab.press(".map", "0")
    assert view() == home.expected
    tab.press(".map", "+", "Enter")
    assert tab.text(".details h2") in ("Node 22", "Node 31")
    tab.press(".map", "Escape")
    assert tab.text(".details h2") == "Demands"
    tab.resize((700, 600))
    assert view() == zoomed


def test_a_search_offers_long_ids_by_any_part(chromium, testbed):
    tab = chromium.open(testbed, DESKTOP)
    tab.press(".search input", *"0B-0")
    assert tab.texts(".matches > *") == [*MACS[132:140], "and 4 more"]
    tab.click(".matches button:nth-child(3)")
    assert tab.text(".details h2") == f"Node {MACS[134]}"
    find(tab, "x")
    assert tab.texts(".matches > *") == ["No node has this in its id."]


def test_a_node_that_sends_and_receives_has_its_own_mark_and_each_route_its_direction(show):
    tab = show(chain([("a", "c"), ("c", "a"), ("d", "b")]))
    assert sorted(tab.each(".nodes path[d^=M]", "item.getAttribute('class')")) == [
        "source",
        "source target",
        "target",
    ]
    tab.click(".details tbody tr:nth-child(2)")
    assert sorted(cells[0] for cells in rows(tab)) == ["b → a", "c → b"]
    tip, _, back = map(float, tab.each(".focus .heads", "item.getAttribute('d')")[0][1:].split()[:3])
    assert tip < back


def test_a_click_on_the_map_selects_and_goes_through_nodes_on_one_spot(show):
    instance = build_instance(
        "mast", list("abc"), [(0, 0, 1), (0, 0, 9), (20, 0, 1)], [("a", "c"), ("b", "c")]
    )
    tab = show(instance)
    (x, y), (other_x, _) = (middle(tab.boxes(f".nodes .{kind}")[0]) for kind in ("source", "target"))
    for where, heading in ((x, "Node a"), (x, "Node b"), ((x + other_x) / 2, "Link"), (x - 60, "Demands")):
        tab.click_at(where, y)
        assert tab.text(".details h2").startswith(heading)


@pytest.mark.parametrize("far_demands", [[], [("far", "farther")]])
def test_far_off_nodes_do_not_shrink_the_routes(show, far_demands):
    positions = [(0, 0), (20, 0), (40, 5), (200_000, 0), (200_020, 0)]
    instance = build_instance(
        "far", [*"abc", "far", "farther"], positions, [Demand("a", "c", 2), *far_demands]
    )
    tab = show(instance)
    assert tab.boxes(".routes")[0]["width"] > 500
    assert tab.text(".ruler .count") == "3 of 5 nodes in view"
    tab.click("[data-zoom=whole]")
    assert tab.texts(".ruler .count") == []


def test_cables_channels_and_gateways(show):
    links = [
        Edge("a", "b", 50, wired=True),
        Edge("c", "b", 20, channel="5 GHz"),
        Edge("d", "c", 10, channel=6),
    ]
    radio = Radio(channels=(6, "5 GHz"), radios=2)
    tab = show(chain([Demand(source, ("b",), 2) for source in "acd"], radio, links))
    assert {"Gateway", "Cable, always on", "Channel 6", "Channel 5 GHz"} <= set(tab.texts(".map-key li"))
    assert tab.texts(".slots .node:not(.corner)") == ["b", "c", "d"]
    tab.click("[data-step='1']")
    assert sorted(tab.text("output")[8:].split(", ")) == ["c → b on channel 5 GHz", "d → c on channel 6"]
    assert len(set(tab.each(".set .arrows", "getComputedStyle(item).fill"))) == 2
    find(tab, "b")
    assert rows(tab)[:2] == [["c → b", "20", "0"], ["a → b", "10", "cable"]]


@pytest.mark.parametrize(
    ("radio", "radii"),
    [
        (Radio(), [100]),
        (Radio(acks=True), [100, 100]),
        (Radio(interference="hops"), []),
        (Radio(interference="sinr", rates=((5, 6),)), []),
    ],
)
def test_only_the_protocol_rule_has_discs_and_a_boost_widens_them(show, radio, radii):
    tab = show(build_instance("long", ["a", "b"], [(0, 0), (60, 0)], [("a", "b")], radio, [("a", "b", 6)]))
    tab.click("[data-step='1']")
    metre = math.dist(*(middle(tab.boxes(f".nodes .{kind}")[0]) for kind in ("source", "target"))) / 60
    assert tab.each(".jamming circle", f"item.r.baseVal.value / {metre}") == pytest.approx(radii, 0.01)
    assert ("Boosted beyond the reach" in tab.texts(".map-key li")) == (radio.interference != "hops")


def test_a_network_with_no_positions_has_a_layout_and_no_scale(show):
    links = [(leaf, "hub", 10) for leaf in "abcde"]
    tab = show(
        build_instance(
            "star", [*"abcde", "hub"], None, [link[:2] for link in links], Radio(interference="hops"), links
        )
    )
    assert sorted(tab.texts(".labels text")) == [*"abcde", "hub"]
    assert tab.texts(".ruler text") == []
    assert "no positions" in tab.text(".origin")


def test_a_network_of_cables_alone_has_no_chart(chromium, tmp_path):
    instance = build_instance("wire", ["a", "b"], None, [("a", "b")], None, [Edge("a", "b", 5, wired=True)])
    (tmp_path / "page.html").write_text(solution_page(instance, plain_frame(instance).solution), "utf-8")
    tab = chromium.open(tmp_path / "page.html", DESKTOP)
    find(tab, "a")
    assert tab.text(".about") == "No radio link is scheduled."
    assert tab.text(".summary") == "Node a sends 5 Mbit/s, and never transmits by radio."


def test_a_page_that_holds_only_totals_says_so_and_still_traces_a_demand(show, monkeypatch):
    monkeypatch.setattr(plans, "MOST_ROUTE_ENTRIES", 2)
    monkeypatch.setattr(plans, "MOST_SET_ENTRIES", 2)
    tab = show(chain([(source, "a") for source in "bcd"]))
    assert "only the first 2 slots, with 66.7% of the time" in tab.text(".about")
    tab.click(".details tbody tr:nth-child(2)")
    assert [cells[0] for cells in rows(tab)] == ["b → a", "c → b"]
    assert "The solution file has each route" in tab.text(".details")
    for node in "bcd":
        find(tab, node)
        assert "transmits for 33.3% of the time" in tab.text(".summary")


def test_a_drawing_stored_by_the_first_release_opens(show, monkeypatch):
    stored = """{"names": ["a", "b", "c"], "positions": [[0, 0], [20, 0], [40, 0]], "jamming_radius": 50,
        "neighbours": [[1], [1], []], "loaded": [[0, 1], [1, 2]], "demands": [[0, 2]], "bottlenecks": [],
        "routes": [[[0, 4], [1, 4]]], "sets": [[0.6, [0]], [0.4, [1]]], "solver": "mwis", "objective": 4}"""
    monkeypatch.setattr(
        solution_view, "draw", lambda *_, **__: TypeAdapter(drawing.Drawing).validate_json(stored)
    )
    tab = show(chain([("a", "c")]))
    find(tab, "b")
    assert tab.text(".summary") == "Node b sends 4 Mbit/s, and transmits in set 2."
    tab.click(".details tbody tr")
    assert rows(tab) == [["radio", "\N{EN DASH}", "60%"], ["a → c", "4"]]


def test_a_frame_that_carries_nothing_still_shows_its_slots(chromium, tmp_path):
    instance = chain([("a", "d")])
    frame, solution = plain_frame(instance), plain_frame(instance).solution
    frame.slots, frame.solution = (
        [frame.slots[0], []],
        replace(solution, objective=0, flows=0 * solution.flows),
    )
    (tmp_path / "page.html").write_text(solution_page(instance, solution, frame=frame), "utf-8")
    tab = chromium.open(tmp_path / "page.html", PHONE)
    tab.press(".slots", "ArrowLeft")
    assert tab.text("output") == "Slot 1: idle"
    tab.press(".slots", "ArrowLeft", "ArrowDown")
    assert (tab.text("output"), tab.text(".summary")) == (
        "Slot 0: a → b",
        "Node a sends 0 Mbit/s, and transmits in slot 0.",
    )


def test_users_text_stays_text(show):
    names = ["<script>", "</script>", '"><img src=x>', "__proto__"]
    instance = build_instance(
        "<i>", names, [(20 * k, 0) for k in range(4)], [(names[0], names[3])], Radio(channels=("<u>", 1))
    )
    tab = show(instance, bottlenecks=[(0, 0.75)], notes=["<b>note</b>"])
    assert rows(tab, ".bottleneck-list tbody tr")[0][1::2] == ["<script> → </script>", "75.0%"]
    assert "<b>note</b>" in tab.texts(".notes li")
    find(tab, "img")
    assert tab.text(".details h2") == f"Node {names[2]}"
    assert tab.texts("img, i, u") == []

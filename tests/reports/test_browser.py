import re

import pytest

from suite.instances import Demand, Radio, Reference, build_instance
from suite.reports import write_report

NAMES = ["<script>", "</script>", "=1+1", "a_b&c%", '"><img src=x onerror=alert(1)>', "__proto__"]
SOLVERS = ".current [data-name=pricing] tbody tr:not([hidden])"


@pytest.fixture
def visit(browser):
    """Opens a file with the network off. Any error, dialog or request for something else fails the test."""
    faults, contexts = [], []

    def opened(path, view="", **settings):
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or faults.append(sent.url))
        page.goto(f"{path.as_uri()}#{view}")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def report(record, store):
    runs = [record("mwis", k, hit=2, step=1) for k in range(3)] + [
        record("greedy", k, hit=9) for k in range(3)
    ]
    runs += [
        record("picky", 0, hit=0),
        record("broken", 0, objectives=[], status="crashed", split="office@1"),
    ]
    runs += [record("mwis", k, split="size-sweep@1", level=("nodes", 15 * (k + 1))) for k in range(2)]
    folder = store(runs)
    return write_report([folder], folder, published=False).page


def solvers(page):
    return page.locator(SOLVERS).evaluate_all("rows => rows.map(row => row.dataset.solver)")


def test_sorting_keeps_a_solver_that_lacks_instances_last(visit, report):
    page = visit(report, "random-small")
    assert solvers(page) == ["greedy", "mwis", "picky"]
    for expected in (["mwis", "greedy", "picky"], ["greedy", "mwis", "picky"]):
        page.get_by_role("button", name="Iterations to target").click()
        assert solvers(page) == expected


def test_every_view_can_be_reached_and_states_its_conditions(visit, report):
    page = visit(report)
    assert page.inner_text(".current h1") == "Overview"
    for split in ("random-small@1", "office@1", "size-sweep@1"):
        page.get_by_role("link", name=split).click()
        page.wait_for_selector(f".current h1:text-is('{split}')")
        assert page.locator("h1:visible").count() == 1
        assert all(fact in page.inner_text(".current .facts") for fact in ("90%", "120 s", "400 it", "here"))
    assert page.locator(".current [data-name=sweep-time] .chart > svg").is_visible()
    page.go_back()
    page.wait_for_selector(".current td:text-is('crashed')")


def test_hiding_a_solver_removes_its_row_and_its_curves(visit, report):
    page = visit(report, "random-small")
    curves = page.locator(".current [aria-description=greedy]")
    for rows, drawn in ((["mwis", "picky"], 0), (["greedy", "mwis", "picky"], 4)):
        page.click(".current [data-toggle=greedy]")
        assert (solvers(page), curves.count()) == (rows, drawn)


def test_opening_an_instance_and_stepping_through_its_schedule(visit, report):
    page = visit(report, "random-small")
    page.get_by_role("link", name="net-1").click()
    page.wait_for_selector("output:has-text('All sets')")
    assert "10.05 Mbit/s" in page.inner_text(".current .facts")
    assert sorted(page.locator(".map .labels text").all_text_contents()) == list("abcd")
    assert page.locator(".current [aria-description=mwis]").count() == 2
    arrows = set()
    for _ in range(3):
        page.get_by_label("Next set").click()
        arrows.add(page.get_attribute(".map .set path", "d"))
    assert len(arrows) == 3
    assert re.fullmatch(r"Set 3 of 3, for 33.3% of the time: [abc] → [bcd]", page.inner_text("output"))


def test_no_view_is_wider_than_a_phone(visit, report):
    for view, drawn in (
        ("overview", "table"),
        ("random-small", ".chart svg"),
        ("random-small/1", ".slots .sends"),
    ):
        page = visit(report, view, viewport={"width": 360, "height": 700}, color_scheme="dark")
        page.wait_for_selector(f".current {drawn}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_tables_need_no_scripts(visit, report):
    page = visit(report, java_script_enabled=False)
    assert page.locator("[data-name=pricing]:visible").count() == 3


def test_names_stay_text(visit, record, store, chain):
    instance = chain(0, NAMES)
    where = {"split": "</script><b>", "content_hash": instance.content_hash}
    folder = store([record(name, hit=k, reason=name, **where) for k, name in enumerate(NAMES)], instance)
    page = visit(write_report([folder], folder).page)
    assert page.inner_text(".current h1") == "</script><b>"
    assert [text.strip() for text in page.locator(f"{SOLVERS} th").all_inner_texts()] == NAMES
    page.get_by_role("link", name="net-0").click()
    page.wait_for_selector(".map .labels text")
    assert set(NAMES[:4]) < set(page.locator(".map .labels text").all_text_contents())
    assert page.locator("img").count() == 0


def test_an_instance_with_weights_and_a_wide_gap_says_so(visit, record, store):
    instance = build_instance("net-0", ["a", "b"], [(0, 0), (20, 0)], [Demand("a", "b", 3)], Radio(acks=True))
    run = record(content_hash=instance.content_hash)
    run = run.model_copy(
        update={"instance": run.instance.model_copy(update={"reference": Reference(10, 13)})}
    )
    folder = store([run], instance)
    page = visit(write_report([folder], folder).page, "random-small/1")
    page.wait_for_selector(".origin:has-text('protocol with acks')")
    assert all(
        fact in page.inner_text(".current .facts") for fact in ("10 times the weights", "30.00%", "Open")
    )

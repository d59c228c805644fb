import re

import pytest

from suite.harness.record import Trace
from suite.instances import Demand, Radio, Reference, build_instance
from suite.reports import write_report

NAMES = ["<script>", "</script>", "=1+1", "a_b&c%", '"><img src=x onerror=alert(1)>', "__proto__"]
PRICERS = ["guided", "gnn", "dqn", "q-table", "rl", "graph-q", "ant-q", "mwis", "greedy", "mrc"]
MINE = [f"my-annealer:cooling=0.95:kicks={kicks}" for kicks in (500, 501)]
OPENING = {"guided", "gnn", "dqn", "mwis", *MINE}
CHART = ".current [data-name=convergence-iterations]"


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


@pytest.fixture(scope="module")
def phone(browser, record, store):
    """Opens an address of a report of many solvers, always on the same page with a touch screen."""
    runs = [
        record(name, hit=2 + 3 * place, split=split)
        for split in ("random-large@1", "office@1")
        for place, name in enumerate([*PRICERS, *MINE])
    ]
    runs.append(record("random", split="random-large@1", status="crashed", reason="Oops.", trace=Trace()))
    folder = store(runs)
    path = write_report([folder], folder, published=False, drawings=0).page
    context = browser.new_context(offline=True, viewport={"width": 390, "height": 800}, has_touch=True)
    page, errors = context.new_page(), []
    page.on("pageerror", errors.append)
    page.goto(path.as_uri())

    def opened(address):
        page.goto(f"{path.as_uri()}#method")
        page.wait_for_selector("#method.current")
        page.goto(f"{path.as_uri()}#{address}")
        page.wait_for_selector(".current:not(#method)")
        return page

    yield opened
    context.close()
    assert errors == []


def listed(page, selector, key):
    return page.locator(selector).evaluate_all("(found, key) => found.map(each => each.dataset[key])", key)


def curves(page, condition=""):
    return set(listed(page, f"{CHART} [data-part=line]{condition}", "curve"))


def rows(page, table="pricing"):
    return listed(page, f".current [data-name={table}] tbody tr:visible", "solver")


def test_sorting_keeps_a_solver_that_lacks_instances_last(visit, report):
    page = visit(report, "random-small")
    assert rows(page) == ["greedy", "mwis", "picky"]
    for expected in (["mwis", "greedy", "picky"], ["greedy", "mwis", "picky"]):
        page.get_by_role("button", name="Iterations to target").click()
        assert rows(page) == expected


def test_every_view_can_be_reached_and_states_its_conditions(visit, report):
    page = visit(report)
    assert page.inner_text(".current h1") == "Overview"
    for split in ("random-small", "office", "size-sweep"):
        page.get_by_role("link", name=split).click()
        page.wait_for_selector(f".current h1:text-is('{split}')")
        assert page.locator("h1:visible").count() == 1
        assert all(fact in page.inner_text(".current .facts") for fact in ("90%", "120 s", "400 it", "here"))
    assert page.locator(".current [data-name=sweep-time] .chart > svg").is_visible()
    page.go_back()
    page.wait_for_selector(".current td:text-is('crashed')")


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
    page = visit(report, viewport={"width": 360, "height": 700}, color_scheme="dark")
    for view, drawn in (
        ("overview", "table"),
        ("solvers", ".solver-list"),
        ("random-small", ".chart svg"),
        ("random-small/1", ".slots .sends"),
    ):
        page.goto(f"{report.as_uri()}#{view}")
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
    assert [
        text.strip() for text in page.locator(".current [data-name=pricing] tbody a").all_inner_texts()
    ] == NAMES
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


def test_charts_open_on_a_few_solvers_and_any_can_be_followed_by_touch_or_keyboard(phone):
    page = phone("random-large")
    assert curves(page) == OPENING
    ends = page.locator(".current [data-toggle]").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().right)"
    )
    assert len(ends) == 13
    assert max(ends) <= page.evaluate("document.documentElement.scrollWidth") == 390

    page.tap(".current [data-toggle=rl]")
    page.tap(f"{CHART} [data-follow=rl]")
    assert (curves(page), curves(page, ".followed")) == (OPENING | {"rl"}, {"rl"})
    opacities = page.locator(f"{CHART} [data-part=line]").evaluate_all(
        "lines => lines.filter(line => getComputedStyle(line).opacity == 1).length"
    )
    assert opacities == 1
    page.press(f"{CHART} [data-follow=gnn]", "Enter")
    assert curves(page, ".followed") == {"gnn"}
    end_of_mwis = page.locator(f"{CHART} [data-part=dots][data-curve=mwis] > *").last
    end_of_mwis.tap(force=True)
    assert curves(page, ".followed") == {"mwis"}


def test_hiding_a_solver_takes_its_curves_from_this_view_and_nothing_else(phone):
    page = phone("random-large?show=random")
    for name in ("guided", "random"):
        page.tap(f".current [data-toggle={name}]")
    assert curves(page) == OPENING - {"guided"}
    assert (rows(page), rows(page, "incidents")) == ([*PRICERS, *MINE, "random"], ["random"])
    page.select_option("header select", label="office")
    page.wait_for_selector("#office.current")
    assert curves(page) == OPENING


def test_the_address_and_the_way_back_keep_the_readers_choices_and_place(phone):
    page = phone("random-large@1")
    assert page.inner_text(".current h1") == "random-large"
    for _ in range(2):
        page.get_by_role("button", name="Iterations to target").tap()
    page.tap(".current .show-all")
    page.tap(".current [data-toggle=gnn]")
    chosen = (["random", *MINE[::-1], *PRICERS[::-1]], {*PRICERS, *MINE} - {"gnn"})
    link = page.get_by_role("link", name="net-0")
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert place > 2000
    for way_back in (page.go_back, lambda: page.tap(".current .back a")):
        link.tap()
        page.wait_for_selector(".current .back")
        way_back()
        page.wait_for_function("place => scrollY === place", arg=place)
        assert (rows(page), curves(page)) == chosen
    page.reload()
    page.wait_for_function("place => scrollY === place", arg=place)
    assert (rows(page), curves(page)) == chosen


def test_an_instance_opens_by_name_and_a_wrong_address_says_so(phone):
    page = phone("office%401/net-0")
    assert (page.inner_text(".current h1"), page.is_visible(".lost")) == ("net-0", False)
    assert "#office@9" in phone("office@9").inner_text(".lost:visible")


def test_the_page_explains_its_split_its_terms_and_its_solvers(phone):
    page = phone("random-large")
    assert page.inner_text(".current .about").startswith(
        "200 nodes at random places, 3 demands. This is vers"
    )
    assert listed(page, ".current [data-name=pricing] tr:has(.yours)", "solver") == MINE
    names = page.locator(f"{CHART} [data-follow^=my]").all_inner_texts()
    assert names == ["my-annealer:…kicks=500", "my-annealer:…kicks=501"]
    terms = page.locator(".current .explained dt").all_text_contents()
    assert {"Level with", "crashed"} <= set(terms)
    assert "new-best" not in terms
    page.tap(".current [data-name=pricing] a:text-is('greedy')")
    page.wait_for_selector("#solvers.current")
    entry = page.locator(":target")
    assert "The heaviest link that fits" in entry.inner_text()
    assert 0 <= entry.bounding_box()["y"] < 800

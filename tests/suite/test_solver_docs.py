import re
from pathlib import Path

import pytest

from suite.solvers.plugins.builtin import BUILTINS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page):
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[1], names)
    return names


def test_the_examples_of_splits_and_solvers_run():
    assert len(example("splits.md")["training"]) == 5
    assert example("solvers.md")["solution"].gap <= 0.01


def test_every_solver_has_an_entry():
    entries = re.findall(r"^(?:\| )?`([\w-]+)` ", (ROOT / "docs/solvers.md").read_text("utf-8"), re.MULTILINE)
    assert set(entries) >= set(BUILTINS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_page_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]

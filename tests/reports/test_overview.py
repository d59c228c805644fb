"""The overview, and what a terminal shows."""

from typing import get_args

import pytest

from suite.harness.protocol import Protocol
from suite.harness.record import Status
from suite.reports.boards import PUBLISHED, make_boards
from suite.reports.glossary import terms_in
from suite.reports.incidents import incidents
from suite.reports.leaderboard import leaderboard
from suite.reports.overview import overview
from suite.reports.ranking import rankings
from suite.reports.solver_view import opening_solvers, own_solvers
from suite.reports.split_view import about_split, split_titles
from suite.reports.terminal import print_boards


def summaries(records):
    return overview([ranking for board in make_boards(records) for ranking in rankings(board)]).summaries


@pytest.fixture
def published(record):
    """Runs of three built-in pricers on a split, which need 2, 4 and 6 iterations."""
    hits = {"guided": 2, "mwis": 4, "greedy": 6}
    return lambda split="office@1": [
        record(name, hit=hit, split=split, machine="published-x", flags=[PUBLISHED])
        for name, hit in hits.items()
    ]


def test_a_solver_that_is_a_little_ahead_often_is_not_put_before_one_that_is_far_ahead(record):
    # With the shift of 0.01 s, `steady` takes 1, 1 and 27 times the best, and `strong` 2, 4 and 1 times.
    seconds = {"steady": (0.09, 0.09, 2.69), "strong": (0.19, 0.39, 0.09), "absent": (0.5, 0.5)}
    records = [
        record(name, hit=0, step=step, split=f"split-{k}")
        for name, steps in seconds.items()
        for k, step in enumerate(steps)
    ]
    (summary,) = summaries(records)
    assert [(row.solver, row.cells[0].value, row.cells[0].detail) for row in summary.table.rows] == [
        ("strong", pytest.approx(2), "first on 1"),
        ("steady", pytest.approx(3), "first on 2"),
        ("absent", None, ""),
    ]


def test_crashes_and_misses_are_not_shown_as_seconds(record):
    endings = {
        "fine": [{}, {}],
        "shaky": [{}, {"hit": None}],
        "slow": [{"hit": None}] * 2,
        "broken": [{"objectives": [], "status": "crashed"}] * 2,
        "late": [{}, {"status": "crashed"}],  # after it had reached the target
    }
    records = [
        record(name, k, split="a", **ending) for name, own in endings.items() for k, ending in enumerate(own)
    ]
    (summary,) = summaries(
        [*records, record("fine", split="b", hit=None), record("slow", split="b", hit=None)]
    )
    cells = {row.solver: row.cells[2] for row in summary.table.rows}
    assert {name: (cell.text, cell.detail, cell.misses, cell.alarming) for name, cell in cells.items()} == {
        "fine": ("0.400", "3 it, 90%", 0, False),
        "shaky": ("7.00", "1 of 2 missed", 1, False),
        "slow": ("missed", "2 of 2", 0, False),
        "broken": ("crashed", "2 of 2", 0, True),
        "late": ("0.400", "1 of 2 crashed", 0, True),
    }
    assert not any(row.cells[3].best for row in summary.table.rows)  # Nobody wins where all missed.


def test_splits_are_grouped_and_only_like_conditions_share_a_table(record):
    records = [
        *(record(split=split, engine="1") for split in ("office@1", "grid-small@1", "sinr-large@1")),
        record(split="office@1", engine="1", protocol=Protocol(columns=10)),
        record("clique-cg", split="office@1", engine="1", track="open"),
        *(record(split=split, engine=e) for split, e in (("grid-huge@1", "1"), ("gateway-huge@1", "2"))),
        record(split="office-fresh@1.0a1b2c"),
        *(record(split="nets", engine=engine) for engine in "12"),
        record(split="size-sweep@1", level=("nodes", 15)),
    ]
    found = []
    for summary in summaries(records):
        title = summary.table.title.replace(" track: seconds to target", "")
        splits = [f"{column.title} {column.about}".strip() for column in summary.table.columns[1:]]
        found.append((summary.group.title, title, *splits))
    assert found == [
        ("The paper's scenarios", "Pricing (1 column)", "grid-small 15 nodes", "office 23 nodes"),
        ("The paper's scenarios", "Open", "office 23 nodes"),
        ("The paper's scenarios", "Pricing (10 columns)", "office 23 nodes"),
        ("Channels and SINR", "Pricing", "sinr-large 200 nodes"),
        ("Hard networks", "Pricing", "grid-huge 2,000 nodes", "gateway-huge 2,000 nodes"),
        ("Fresh instances", "Pricing", "office-fresh 23 nodes"),
        ("Other networks", "Pricing (engine 2)", "nets"),
        ("Other networks", "Pricing (engine 1)", "nets"),
        ("Sweeps", "Pricing", "size-sweep 15 to 400 nodes"),
    ]


def test_a_folder_states_its_sizes_and_is_not_taken_for_the_split_of_its_name(record):
    runs = [record(number=k, split="office") for k in range(2)]
    assert not about_split(make_boards(runs)[0])  # Runs of 0.1.0 do not say.
    for k, nodes in enumerate((8, 1200)):
        sized = runs[k].instance.model_copy(update={"nodes": nodes, "demands": 1})
        runs[k] = runs[k].model_copy(update={"instance": sized})
    assert about_split(make_boards(runs)[0]) == "Networks of 8 to 1,200 nodes, with 1 demand."
    titles = split_titles(["office", "office@1", "grid-small@1"])
    assert list(titles.values()) == ["office", "office@1", "grid-small"]


def test_the_readers_own_are_plugins_or_else_the_few_run_among_published_ones(record, published):
    def own(*names):
        return own_solvers(make_boards([record(name, split="office@1") for name in names], None, published()))

    assert (own("mine", "rl"), own("rl"), own("rl", "gnn", "dqn")) == ({"mine"}, {"rl"}, set())
    assert own_solvers(make_boards(published())) == set()


def test_charts_open_on_both_tracks_leaders_the_baseline_and_the_best_of_many_settings(record):
    names = ["guided", "gnn", "dqn", "rl", "mwis", *(f"mine:k={k}" for k in range(5))]
    records = [record(name, hit=hit) for hit, name in enumerate(names)]
    records += [record(name, hit=hit, track="open") for hit, name in enumerate(("mwu", "textbook"))]
    boards = make_boards(records)
    assert opening_solvers(boards[0], own_solvers(boards)) == {*names[:3], *names[4:8], "mwu"}


@pytest.mark.parametrize(
    "word", [*get_args(Status)[1:], "new-best", "above-bound", "multi-core", "trained-on", "to within 1%"]
)
def test_every_status_and_flag_is_explained_where_it_appears(word, record):
    how = {"status": word} if word in get_args(Status) else {"flags": [word]}
    (board,) = make_boards([record(track="open", **how)])
    terms = terms_in([leaderboard(*rankings(board)), incidents(board)])
    assert any(word in term.name for term in terms)


@pytest.mark.parametrize("splits", [["office@1"], ["office@1", "grid-small@1"]])
def test_a_terminal_repeats_no_table(splits, record, published, capsys):
    def printed(*names):
        runs = [record(name, hit=3, split=split) for name in names for split in splits]
        print_boards(make_boards(runs, None, [run for split in splits for run in published(split)]))
        return capsys.readouterr().out

    alone = printed("mine")
    # An overview of iterations has no room for the times, so those get a table of one row.
    assert (alone.count("mine (yours)"), alone.count("greedy")) == (len(splits), 1)
    assert ("Overview" in alone) == (len(splits) > 1)
    contest = printed("mine", "rl")
    assert (contest.count("mine (yours)"), contest.count("guided")) == (1, 0)
    assert "2 of 5 on office" in contest


def test_a_table_that_is_too_wide_loses_its_last_columns_aloud(record, capsys):
    print_boards(make_boards([record(split=f"building-{k:02}") for k in range(20)]))
    lines = capsys.readouterr().out.splitlines()
    (row,) = (line for line in lines if line.startswith("greedy"))
    shown = row.split()[1:]
    assert set(shown) == {"0.400"}
    assert any(
        line.startswith(f"Only on the page, for lack of room: building-{len(shown)},") for line in lines
    )


def test_published_runs_that_name_no_machine_are_not_pooled_with_those_that_do(record):
    records = [record(machine="published"), record("clique-cg", track="open", machine="published-5bce98")]
    assert [list(board.standings) for board in make_boards(records)] == [["greedy"], ["clique-cg"]]

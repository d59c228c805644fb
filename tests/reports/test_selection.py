import csv

import pytest
from typer.testing import CliRunner

from suite.cli import app
from suite.harness.protocol import Protocol
from suite.instances import InputError
from suite.reports import write_report
from suite.reports.across_splits import across_splits
from suite.reports.boards import make_boards
from suite.reports.facts import cautions
from suite.reports.leaderboard import leaderboard
from suite.reports.ranking import Ranking
from suite.reports.report_page import solver_styles
from suite.reports.selection import Selection, renamings

HITS = {"mwis": 7, "exact": 3, "mine:kicks=5": 1, "greedy": None}


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def ratios(board):
    table = leaderboard(Ranking(board, "pricing"))
    return {column.title for column in table.columns if "÷" in column.title}


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("suite.reports.paper.write_figure", lambda *arguments: None)


@pytest.fixture(scope="module")
def folder(record, store):
    splits = ("random-small@1", "grid-small@1", "office@1")
    return store([record(name, hit=hit, split=split) for name, hit in HITS.items() for split in splits])


def test_command_chooses_renames_and_divides_by_the_baseline(folder):
    options = "--solvers exact,mine:kicks=5 --solvers greedy --split random-small,office@1 --baseline Exact"
    names = ["--rename", "mine:kicks=5=Ours (K=5)", "--rename", "exact=Exact"]
    result = CliRunner().invoke(app, ["report", str(folder), "--paper", *options.split(), *names])
    assert result.exit_code == 0, result.output
    out = folder / "selected"
    assert not (folder / "report.html").exists()
    assert {row["solver"] for row in rows(out / "runs.csv")} == set(HITS) - {"mwis"}
    assert "mine:kicks" not in (out / "report.html").read_text("utf-8") + result.output
    own = rows(out / "paper/office-pricing.csv")[0]
    assert (own["Solver"], own["Time ÷ Exact"]) == ("Ours (K=5)", "0.5")
    table = rows(out / "paper/pricing-across-splits.csv")
    assert list(table[0]) == [
        *("Score", "Solver", "random-small", "random-small misses", "office", "office misses")
    ]
    assert [(row["Solver"], row["office"], row["office misses"]) for row in table[3:6]] == [
        ("Exact", "3.0", "0"),
        ("Ours (K=5)", "1.0", "0"),
        ("greedy", "400.0", "1"),
    ]
    assert [(row["Score"], row["office"]) for row in table[9:]] == [
        ("Time to target ÷ Exact", ratio) for ratio in ("0.5", "300.0")
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "exat"}, "no runs of the baseline 'exat'. Did you mean 'exact'"),
        ({"baseline": "clique-cg"}, "no runs of the baseline 'clique-cg'. Choose from: exact, greedy"),
        ({"baseline": "exact", "solvers": "greedy,mwis"}, "add it to --solvers"),
        ({"solvers": ["gredy"]}, "no runs of the solver 'gredy'"),
        ({"split": "office@2"}, "no runs of the split 'office@2'"),
        ({"rename": {"mine": "Ours"}}, "no runs of the solver 'mine'"),
        ({"rename": {"exact": "mwis"}}, "exact and mwis would both be called 'mwis'"),
        ({"rename": {"exact": " "}}, "is empty"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(folder, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        write_report([folder], tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_renaming_is_split_after_the_label():
    assert renamings(["a=b=c", "rl:model=small:x=1+exact=RL: K=1"]) == {
        "a": "b=c",
        "rl:model=small:x=1+exact": "RL: K=1",
    }
    with pytest.raises(InputError, match="SOLVER=NAME"):
        renamings(["rl:model=small"])


@pytest.mark.parametrize(
    ("columns", "solvers", "baseline"),
    [
        (1, ["exact", "mwis"], "mwis"),
        (5, ["exact", "mwis"], "exact"),
        (5, ["mwis"], "mwis"),
        (1, ["exact"], ""),
    ],
)
def test_the_default_baseline_uses_the_room_for_columns(record, columns, solvers, baseline):
    (board,) = make_boards([record(name, protocol=Protocol(columns=columns)) for name in solvers])
    assert ratios(board) == {f"{score} ÷ {baseline}" for score in ("Time", "Iterations") if baseline}


def test_renamed_solvers_keep_their_roles_and_looks(record):
    records = [record("mwis", hit=9), record("greedy")]
    swap = Selection(names={"mwis": "greedy", "greedy": "mwis"})
    (plain,), (swapped,) = make_boards(records), make_boards(records, selection=swap)
    assert (swapped.baseline.solver.name, swapped.baseline.solver.label) == ("mwis", "greedy")
    assert solver_styles([swapped])["greedy"] == solver_styles([plain])["mwis"]


def test_a_board_without_the_baseline_says_so_and_an_open_one_has_no_iterations(record):
    records = [record("mwis"), record("open", track="open"), record("mwis", split="office@1")]
    with_it, without = make_boards(records, selection=Selection(baseline="open"))
    assert (ratios(with_it), cautions(with_it)) == ({"Time ÷ open"}, [])
    assert (ratios(without), "baseline open has no runs here" in cautions(without)[0]) == (set(), True)


def test_across_splits_bold_is_whoever_is_level_with_the_best_and_a_partial_solver_has_a_dash(record):
    hits = {"a": [1, 4] * 4, "b": [4, 2] * 4, "c": [9] * 8}
    records = [record(name, k, hit, split="x") for name in hits for k, hit in enumerate(hits[name])]
    records += [record("a", 0, split="y"), record("a", 1, split="y"), record("b", 0, split="y")]
    times = across_splits([Ranking(board, "pricing") for board in make_boards(records)]).rows[:3]
    assert [(row.solver, row.cells[1].best, row.cells[2].text) for row in times] == [
        ("a", True, "0.400"),
        ("b", True, "-"),
        ("c", False, "-"),
    ]


def test_files_and_headings_name_no_hash_or_number(record, store, tmp_path):
    runs = [record("a", machine="cpu (5bce98)"), record("b", machine="cpu (0a1b2c)")]
    write_report([store(runs)], tmp_path, paper=True)
    names = sorted(path.stem for path in (tmp_path / "paper").glob("*-pricing.csv"))
    assert names == [f"random-small-{part}pricing" for part in ("machine-a-", "machine-b-", "")]
    together = rows(tmp_path / "paper/random-small-pricing.csv")
    assert [row["Time on machine B (s)"] for row in together] == ["0.4", ""]
    assert not [path for path in (tmp_path / "paper").iterdir() if "5bce98" in path.read_text("utf-8")]

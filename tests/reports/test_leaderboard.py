import pytest

from suite.harness.metrics import ITERATIONS, TIME
from suite.harness.protocol import Protocol
from suite.reports import print_leaderboard
from suite.reports.boards import make_boards
from suite.reports.comparisons import board_charts
from suite.reports.facts import cautions, facts, variant
from suite.reports.incidents import incidents
from suite.reports.leaderboard import leaderboard
from suite.reports.ranking import Ranking
from suite.reports.tables import number


def column(table, heading):
    place = [column.heading for column in table.columns].index(heading)
    return [row.cells[place].text for row in table.rows]


def pricing(records):
    return Ranking(make_boards(records)[0], "pricing")


def test_rank_is_by_time_and_not_by_iterations(record):
    table = leaderboard(pricing([record("replay", hit=1, step=5), record("quick", hit=9)]))
    assert column(table, "Solver") == ["quick", "replay"]


def test_solver_that_lacks_an_instance_has_no_rank_and_comes_last(record):
    table = leaderboard(pricing([record("picky", 0, hit=0), *(record("slow", k, hit=None) for k in (0, 1))]))
    assert (column(table, "Solver"), column(table, "Rank")) == (["slow", "picky"], ["1", "-"])
    assert table.rows[1].cells[1].detail == "ran 1 of 2 instances"


def test_equal_scores_share_a_rank(record):
    assert column(leaderboard(pricing([record("a"), record("b"), record("c", hit=9)])), "Rank") == list("113")


@pytest.mark.parametrize(("solvers", "instances", "apart"), [(2, 5, 0), (2, 6, 1), (3, 6, 0), (3, 7, 1)])
def test_more_solvers_need_more_instances_to_be_told_apart(record, solvers, instances, apart):
    # One sign on n instances gives p = 2 / 2^n, and three pairs triple it.
    ranking = pricing([record(f"s{s}", k, hit=1 + s) for s in range(solvers) for k in range(instances)])
    assert all(bool(others) != apart for others in ranking.level_with(TIME).values())
    assert ("cannot be told apart" in leaderboard(ranking).note) != apart


def test_note_names_those_that_the_first_cannot_be_told_apart_from(record):
    hits = {"a": [1, 4] * 4, "b": [4, 2] * 4, "c": [9] * 8}
    ranking = pricing([record(name, k, hit) for name in hits for k, hit in enumerate(hits[name])])
    table = leaderboard(ranking)
    assert table.note == "a is first, but on 8 instances it cannot be told apart from b."
    assert [text.replace("\N{EN DASH}", "-") for text in column(table, "Level with")] == ["#1-2", "#1-2", "-"]


@pytest.mark.parametrize(
    ("status", "seconds", "apart"),
    [
        ("iteration-limit", 50, True),  # behind, however it is charged
        ("iteration-limit", 10, False),  # level when charged what it used
        ("iteration-limit", 1, False),  # clearly ahead then, and clearly behind otherwise
        ("stalled", 1, True),
        ("crashed", 1, True),
    ],
)
def test_a_lead_must_also_hold_when_stopped_runs_are_charged_what_they_used(record, status, seconds, apart):
    steady = [record("steady", k, hit=0, step=10) for k in range(8)]
    stopped = [record("stopped", k, hit=None, step=seconds / 10, status=status) for k in range(8)]
    ranking = pricing(steady + stopped)
    assert column(leaderboard(ranking), "Time to target (s)") == ["10.0", "120"]
    assert [not others for others in ranking.level_with(TIME).values()] == [apart] * 2


@pytest.mark.parametrize(("hit", "apart"), [(8, True), (9, False), (20, False)])
def test_the_same_goes_for_the_iterations_of_a_run_out_of_time(record, hit, apart):
    out_of_time = [record("slow", k, hit=None, status="time-limit") for k in range(8)]  # after 9 iterations
    ranking = pricing([*out_of_time, *(record("quick", k, hit=hit) for k in range(8))])
    assert all(bool(others) != apart for others in ranking.level_with(ITERATIONS).values())
    assert not any(ranking.level_with(TIME).values())


def test_just_the_scores_that_hold_a_miss_are_marked(record):
    records = [record("mwis", 0), record("mwis", 1, hit=None), record("a", 0), record("a", 1), record("b", 0)]
    records += [record("open", 0, track="open")]  # It reaches the target, and not 99%.
    tables = [leaderboard(Ranking(*make_boards(records), track)) for track in ("pricing", "open")]
    marked = {
        (row.solver, heading.heading): cell.misses
        for table in tables
        for row in table.rows
        for heading, cell in zip(table.columns, row.cells, strict=True)
        if cell.misses
    }
    assert marked == {
        ("mwis", "Time to target (s)"): 1,
        ("mwis", "Iterations to target"): 1,
        ("a", "Time ÷ mwis"): 1,
        ("a", "Iterations ÷ mwis"): 1,
        ("open", "Time to within 1% (s)"): 1,
    }


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ({"protocol": Protocol(target=0.8)}, "target 80%"),
        ({"protocol": Protocol(time_limit=5)}, "5 s"),
        ({"protocol": Protocol(max_iterations=70)}, "70 iterations"),
        ({"engine": "e2"}, "engine e2"),
        ({"split": "random-small@2"}, ""),
    ],
)
def test_other_conditions_are_another_board(record, other, name):
    boards = make_boards([record(), record(**other)])
    assert [len(board.runs) for board in boards] == [1, 1]
    assert name in [variant(board, boards) for board in boards]


def test_across_machines_iterations_rank_and_times_stand_apart(record):
    records = [record("mwis", hit=9, machine="fast (A)"), record("mine", hit=4, step=9, machine="slow (B)")]
    together, *apart = make_boards(records)
    assert [list(board.standings) for board in apart] == [["mwis"], ["mine"]]
    table = leaderboard(Ranking(together, "pricing"))
    assert column(table, "Solver") == ["mine", "mwis"]
    assert [column(table, f"Time on machine {name} (s)") for name in "AB"] == [["-", "1.00"], ["45.0", "-"]]
    assert not {"Time to target", "Time ÷ mwis"} & {column.title for column in table.columns}
    assert not [chart for chart in board_charts(together) if "time" in chart.name]


def test_runs_with_another_reference_are_not_paired(record):
    (board,) = make_boards([record("a"), record("mwis", reference=9.5)])
    assert board.standings["a"].ratio(board.standings["mwis"], TIME) is None
    assert "different references" in cautions(board)[0]


def test_open_track_is_ranked_apart_and_paired_with_mwis(record):
    (board,) = make_boards([record("mwis", hit=0, step=0.4), record("open", hit=0, step=0.1, track="open")])
    table = leaderboard(Ranking(board, "open"))
    assert (column(table, "Solver"), column(table, "Time ÷ mwis")) == (["open"], ["0.250"])


def test_failures_are_listed_with_their_reason(record, capsys):
    records = [record("bad", k, status="invalid", reason="Links conflict.\x1b[2J") for k in (0, 1)]
    records += [record("[red]ok", 0), record("[red]ok", 1, flags=["multi-core"])]
    table = incidents(make_boards(records)[0])
    assert (column(table, "Status"), column(table, "Runs")) == (
        ["invalid", "reached, multi-core"],
        ["2", "1"],
    )
    print_leaderboard(records)
    printed = capsys.readouterr().out
    assert "bad: invalid in 2 runs. On net-0: Links conflict." in printed
    assert "[red]ok" in printed
    assert "\x1b" not in printed


def test_numbers_have_three_digits_and_no_exponent():
    shown = [number(value) for value in (0, 0.00123, 0.5, 0.99996, 9.999, 120, 12345.6)]
    assert shown == ["0", "0.0012", "0.500", "1.00", "10.0", "120", "12,346"]


def test_a_view_claims_no_more_seeds_than_all_its_runs_have(record):
    runs = [record(seed=seed) for seed in range(3)] + [record(split="grid-large@1")]
    boards = make_boards(runs)
    assert dict(facts(boards[:1]))["Runs"] == "3 on 1 instance, 3 seeds"
    assert dict(facts(boards))["Runs"] == "4 on 2 instances, 1 to 3 seeds"

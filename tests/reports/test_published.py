import pytest

from suite.harness.metrics import score
from suite.harness.protocol import Protocol
from suite.instances import InputError
from suite.reports import print_leaderboard, publish, write_report
from suite.reports.published import published_rivals, read_published


@pytest.fixture
def shipped(record, store):
    runs = [
        record(name, k, hit) for name, hit in (("mwis", 4), ("greedy", 8), ("plugin", 1)) for k in range(3)
    ]
    return publish([store([*runs, *(record("mwis", split=s) for s in ("my-networks", "size-sweep@1"))])])


def labels(records):
    return sorted(record.solver.label for record in records)


def test_only_built_in_solvers_on_released_splits_are_published(shipped):
    assert [path.name for path in shipped] == ["random-small@1.json.xz"]
    assert labels(read_published().records) == ["greedy"] * 3 + ["mwis"] * 3


def test_report_without_a_folder_is_the_published_one(shipped, tmp_path):
    report = write_report([], tmp_path / "out")
    assert [list(board.standings) for board in report.boards] == [["greedy", "mwis"]]
    assert report.page.read_text("utf-8").count('id="drawing:') == 3


def test_without_published_results_own_runs_are_still_reported(record, store, tmp_path):
    assert len(write_report([store([record()])], tmp_path).boards) == 1
    with pytest.raises(InputError, match="no published results"):
        write_report([], tmp_path)


def test_plugin_is_ranked_on_the_instances_it_ran_and_never_on_time(shipped, record, store, tmp_path, capsys):
    mine = [record("mine", k, hit=6) for k in (0, 1)]  # on the very machine that the published runs were on
    joined, own = write_report([store(mine)], tmp_path).boards
    assert (list(own.standings), own.timed, joined.timed) == (["mine"], True, False)
    assert {name: len(found.runs) for name, found in joined.standings.items()} == {
        "greedy": 2,
        "mine": 2,
        "mwis": 2,
    }
    assert "greedy" not in (tmp_path / "runs.csv").read_text()
    print_leaderboard(mine)
    assert "ranked by iterations" in capsys.readouterr().out


@pytest.mark.parametrize(
    "other",
    [
        {"engine": "e2"},
        {"split": "random-small@2"},
        {"protocol": Protocol(max_iterations=99)},
        {"reference": 9.9},
    ],
)
def test_nothing_is_joined_across_conditions(shipped, record, other):
    assert published_rivals([record("mine", **other)]) == []


def test_own_run_replaces_the_published_one_only_if_the_code_is_the_same(shipped, record):
    assert labels(published_rivals([record("greedy")])) == ["mwis"]
    assert labels(published_rivals([record("greedy", code="edited")])) == ["greedy (published)", "mwis"]


def test_rounding_never_moves_an_iteration_count(record, store):
    publish([store([record(objectives=[5, 8.9999909999, 9.5])])])
    assert score(read_published().records[0]).iterations_to_target == 2


def test_runs_of_two_machines_are_not_published(record, store, published_folder):
    with pytest.raises(InputError, match="differ in machine"):
        publish([store([record("mwis"), record("greedy", machine="other (B)")])])
    assert not published_folder.exists()

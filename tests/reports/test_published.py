import pytest

import suite
from suite.harness.metrics import score
from suite.harness.protocol import Protocol
from suite.instances import InputError
from suite.reports import print_leaderboard, write_report
from suite.reports.costs import read_costs
from suite.reports.facts import facts
from suite.reports.published import published_rivals, read_published
from suite.solvers.versions import VERSIONS


@pytest.fixture
def publish(published_folder):
    return lambda folders, **options: suite.publish(folders, published_folder, **options)


@pytest.fixture
def shipped(publish, record, store):
    runs = [
        record(name, k, hit) for name, hit in (("mwis", 4), ("greedy", 8), ("plugin", 1)) for k in range(3)
    ]
    return publish([store([*runs, *(record("mwis", split=s) for s in ("my-networks", "size-sweep@1"))])])


def labels(records):
    return sorted(record.solver.label for record in records)


def test_only_built_in_solvers_on_released_splits_are_published(shipped):
    assert [path.name for path in shipped] == ["random-small@1.json.xz"]
    assert labels(read_published().records) == ["greedy"] * 3 + ["mwis"] * 3


def test_fresh_runs_are_marked_and_neither_pooled_nor_published(shipped, publish, record, store, tmp_path):
    splits = ["random-small@1", "random-small-fresh@1.0a1b2c", "random-small-fresh@1.ffffff"]
    folders = [store([record("greedy", k, split=split) for k in range(3)]) for split in splits]
    boards = write_report(folders, tmp_path).boards
    found = [
        (board.first.instance.split, len(board.runs), dict(facts([board]))["Instances"]) for board in boards
    ]
    assert (
        found
        == [
            (splits[0], 6, "public, not fresh"),  # with the published mwis
            (splits[0], 3, "public, not fresh"),
            *((split, 3, "fresh, from a seed that solvers were not given") for split in splits[1:]),
        ]
    )
    with pytest.raises(InputError, match="on a released split"):
        publish(folders[1:])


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


def test_rounding_never_moves_an_iteration_count(publish, record, store):
    publish([store([record(objectives=[5, 8.9999909999, 9.5])])])
    assert score(read_published().records[0]).iterations_to_target == 2


def test_runs_of_two_machines_are_not_published(publish, record, store, published_folder):
    with pytest.raises(InputError, match="differ in machine"):
        publish([store([record("mwis"), record("greedy", machine="other (B)")])])
    assert not published_folder.exists()


def test_one_more_run_is_merged_and_drops_nothing(shipped, publish, record, store):
    before = read_published()
    assert publish([store([record("greedy", 0, hit=8, step=5)])]) == []
    assert publish([store([record("greedy", 0, seed=1)])]) == shipped
    after = read_published()
    assert [run for run in after.records if run.seed == 0] == before.records
    assert (len(after.records), after.drawings.keys()) == (7, before.drawings.keys())


def test_a_new_version_is_published_whole_or_not_at_all(shipped, publish, record, store, monkeypatch):
    old, before = [record("greedy", k) for k in range(3)], shipped[0].read_bytes()
    monkeypatch.setitem(VERSIONS, "greedy", VERSIONS["greedy"] + 1)
    with pytest.raises(InputError, match="no run of a current"):
        publish([store(old)])
    with pytest.raises(InputError, match="Only some runs of greedy"):
        publish([store([record("greedy")])])
    with pytest.raises(InputError, match="budget, target or engine"):
        publish([store([record("greedy", k, engine="2") for k in range(3)])])
    assert shipped[0].read_bytes() == before
    publish([store([record("greedy", k) for k in range(3)])])
    published = [(run.solver.label, run.solver.version) for run in read_published().records]
    assert published == [("greedy", VERSIONS["greedy"])] * 3 + [("mwis", VERSIONS["mwis"])] * 3


def test_a_track_comes_from_one_machine(shipped, publish, record, store, tmp_path):
    elsewhere = store([record("mrc", k, machine="cpu (there)") for k in range(3)])
    with pytest.raises(InputError, match="mix the times of two machines"):
        publish([elsewhere])
    publish([elsewhere], same_machine=True)
    (board,) = write_report([], tmp_path).boards
    assert (board.timed, list(board.standings)) == (True, ["greedy", "mrc", "mwis"])


def test_tracks_from_different_machines_are_shown_apart(shipped, publish, record, store, tmp_path):
    assert "different machines, so each" not in write_report([], tmp_path).page.read_text("utf-8")
    publish([store([record("clique-cg", k, track="open", machine="cpu (there)") for k in range(3)])])
    report = write_report([], tmp_path)
    assert [list(board.standings) for board in report.boards] == [["greedy", "mwis"], ["clique-cg"]]
    assert report.page.read_text("utf-8").count("published from different machines") == 2


def test_nothing_is_published_into_an_installed_package(record, store, tmp_path):
    into = tmp_path / "site-packages" / "suite" / "reports" / "published_results"
    with pytest.raises(InputError, match="installed package"):
        suite.publish([store([record()])], into)
    assert not into.exists()


def test_a_comparison_that_another_engine_rules_out_is_missed_aloud(shipped, record, store, tmp_path, capsys):
    mine = [record("mine", engine="2")]
    print_leaderboard(mine)
    assert "are of engine e1" in capsys.readouterr().out
    assert "are of engine e1" in write_report([store(mine)], tmp_path).page.read_text("utf-8")


def test_of_a_hard_split_only_the_first_network_is_drawn_unless_asked(
    publish, record, store, chain, tmp_path
):
    runs = [record("clique-cg", k, track="open", split="gateway-huge@1") for k in range(3)]
    runs = [
        run.model_copy(update={"instance": run.instance.model_copy(update={"name": f"net-{k:02}"})})
        for k, run in enumerate(runs)
    ]
    folder = store(runs)
    publish([folder])
    assert list(read_published().drawings) == [chain(0).content_hash]
    for asked, drawn in (None, 1), (2, 2):
        page = write_report([folder], tmp_path, drawings=asked).page.read_text("utf-8")
        assert page.count('type="text/plain" id="drawing:') == drawn


def test_runs_with_several_columns_are_published_beside_the_others(shipped, publish, record, store, tmp_path):
    wide, costs = Protocol(columns=10), read_costs(shipped[0].parent)
    run = record("greedy", hit=2, protocol=wide)
    run = run.model_copy(update={"trace": run.trace.model_copy(update={"sets_added": [0, 10, 17]})})
    publish([store([run])])
    assert labels(read_published().records) == ["greedy"] * 4 + ["mwis"] * 3
    assert read_costs(shipped[0].parent) == costs
    (rival,) = published_rivals([record("mine", protocol=wide)])
    assert score(rival).sets_to_target == 17
    assert [board.first.protocol.columns for board in write_report([], tmp_path).boards] == [1, 10]

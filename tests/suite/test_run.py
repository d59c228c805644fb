import errno
import gzip
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import suite
from suite.harness import Results, SolverUnavailable
from suite.instances import InputError, Reference, read_instance, write_instance, write_solution
from suite.instances.errors import InputWarning
from suite.solvers import Engine


@pytest.fixture
def run(small_cases, tmp_path, warm_worker):
    """`suite.run` into tmp_path/out, on a worker that is already warm."""
    defaults = {
        "instances": small_cases[:2],
        "out": tmp_path / "out",
        "jobs": 1,
        "quiet": True,
        "report": False,
    }
    return lambda solvers, **options: suite.run(solvers, **defaults | options)


@pytest.fixture
def made(tmp_path):
    """The runs that have been made since it was last called, as (solver, instance, seed)."""
    known = set()

    def made():
        records = [r for r in Results(tmp_path / "out").all_records() if r.provenance.finished not in known]
        known.update(record.provenance.finished for record in records)
        return sorted((record.solver.label, record.instance.name, record.seed) for record in records)

    return made


def test_a_run_gives_the_rows_of_its_csv_and_is_not_made_twice(run, made, tmp_path):
    runs = run("greedy,mwis", seeds=2, report=True)
    assert len(made()) == 8
    table = pd.read_csv(tmp_path / "out" / "runs.csv")
    assert list(table["key"].astype(str)) == list(runs["key"])
    assert set(runs.query("solver == 'mwis'")["status"]) == {"reached"}
    pd.testing.assert_frame_equal(run(["mwis", "greedy"], seeds=2), runs)
    assert made() == []
    run("greedy,mwis", seeds=3, report=True)
    assert {seed for *_, seed in made()} == {2}
    assert len(pd.read_csv(tmp_path / "out" / "runs.csv")) == 12


def test_another_protocol_or_instance_is_another_run(run, made, small_cases, tmp_path):
    case = small_cases[0]
    run("greedy", instances=case)
    made()
    for change in ({"target": 0.8}, {"time_limit": 60}, {"max_iterations": 99}):
        run("greedy", instances=case, **change)
        assert len(made()) == 1
    edited = replace(small_cases[1], instance=replace(small_cases[1].instance, name=case.instance.name))
    run("greedy", instances=edited)
    assert len(made()) == 1
    results = Results(tmp_path / "out")
    assert [record.instance.content_hash for record in results.records()] == [edited.instance.content_hash]


def test_editing_a_plugin_reruns_it_alone_and_undoing_the_edit_reruns_nothing(
    run, made, write_plugin, tmp_path
):
    path = write_plugin(tmp_path / "mine.py", members="kicks: int = 1")
    before = run(f"greedy,{path},{path}:kicks=2")
    made()
    write_plugin(path, "return []", members="kicks: int = 1")
    after = run(f"greedy,{path}")
    assert {solver for solver, *_ in made()} == {"mine"}
    assert set(after.query("solver == 'mine'")["status"]) == {"stalled"}
    assert {record.key for record in Results(tmp_path / "out").records()} == set(after["key"])
    assert len(Results(tmp_path / "out").all_records()) == 8

    write_plugin(path, members="kicks: int = 1")
    run(f"greedy,{path}")
    assert made() == []
    assert {record.key for record in Results(tmp_path / "out").records()} == set(before["key"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: b"text",
        lambda data: gzip.compress(b"{}"),
        lambda data: data[:99] + b"!!" + data[101:],
    ],
)
def test_a_damaged_record_is_named_and_run_again(damage, run, made, tmp_path, capsys):
    path = Results(tmp_path / "out").path(run("greedy")["key"][0])
    made()
    path.write_bytes(damage(path.read_bytes()))
    assert len(run("greedy")) == 2
    assert f"{path} is damaged" in capsys.readouterr().err
    assert len(made()) == 1


def test_after_a_full_disk_the_same_command_carries_on(run, made, tmp_path, monkeypatch):
    def write_half(path, content, write=Path.write_bytes):
        if path.parent.name == "runs" and Results(tmp_path / "out").keys():
            write(path, content[: len(content) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_half)
        with pytest.raises(InputError, match="No space left"):
            run("greedy")
    assert len(made()) == len(list((tmp_path / "out" / "runs").iterdir())) == 1
    assert len(run("greedy")) == 2
    assert len(made()) == 1


def test_only_more_memory_repeats_a_run_that_ran_out_of_it(run, made, write_plugin, tmp_path):
    path = write_plugin(
        tmp_path / "big.py", members="def setup(self): self.held = np.ones(2**23); time.sleep(0.3)"
    )
    for _ in range(2):
        assert list(run(path, limit=1, memory_limit=0.03)["status"]) == ["memory-limit"]
    assert len(made()) == 1
    assert list(run(path, limit=1)["status"]) != ["memory-limit"]


def test_an_instance_with_no_reference_gets_one_once(run, small_cases, tmp_path, monkeypatch):
    write_instance(tmp_path / "own" / "bare.json", small_cases[0].instance)
    runs = run("greedy", instances=tmp_path / "own")
    assert runs["reference"][0] == pytest.approx(small_cases[0].reference.objective, rel=1e-3)
    monkeypatch.setattr("suite.references.proven_reference", None)
    assert run("random", instances=tmp_path / "own" / "bare.json")["reference"][0] == runs["reference"][0]


def test_shards_add_up_to_the_whole(run, made, small_cases):
    for shard in ("1/3", "2/3", "3/3"):
        run("greedy", instances=small_cases, shard=shard)
    assert len(made()) == 4
    run("greedy", instances=small_cases)
    assert made() == []


def test_a_users_own_files_are_not_overwritten(run, tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        run("greedy", out=tmp_path, report=True)
    assert (tmp_path / "runs.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"instances": None}, "either --split"),
        ({"instances": None, "split": "nowhere"}, "Unknown split"),
        ({"instances": "nowhere.json"}, "nowhere.json"),
        ({"seeds": 0}, "seeds"),
        ({"jobs": 0}, "jobs"),
        ({"limit": 0}, "limit"),
        ({"target": 90}, "target"),
        ({"memory_limit": 0}, "memory"),
        ({"shard": "0/2"}, "shard"),
        ({"out": __file__}, "not a writable folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, message, run, tmp_path):
    with pytest.raises(InputError, match=message):
        run("greedy", **options)
    assert not (tmp_path / "out").exists()


def test_retry_makes_only_the_failed_runs_again(run, made, write_plugin, tmp_path, monkeypatch, capsys):
    path = write_plugin(
        tmp_path / "flaky.py", "assert self.instance.name == 'warm-up' or (HERE / 'mended').exists()"
    )
    assert run(["greedy", path], limit=1)["status"][0] == "crashed"
    made()
    (tmp_path / "mended").touch()
    assert run(["greedy", path], limit=1, quiet=False, leaderboard=False)["status"][0] == "crashed"
    assert "1 of them failed; --retry" in capsys.readouterr().err
    assert "crashed" not in set(run(["greedy", path], limit=1, retry=True)["status"])
    assert [solver for solver, *_ in made()] == ["flaky"]


def test_the_page_names_a_plugin_for_as_long_as_it_cannot_be_loaded(run, small_cases, write_plugin, tmp_path):
    def page_after(solvers):
        with suppress(SolverUnavailable):
            run(solvers, instances=small_cases[:1], report=True)
        return (tmp_path / "out" / "report.html").read_text("utf-8")

    members = '__doc__ = "Takes <all>."\nk: int = 0\ndef load(self): 1 / self.k'
    plugin = write_plugin(tmp_path / "mine.py", members=members)
    notice = "mine.py could not be loaded: ZeroDivisionError: division by zero (mine.py, line 11)."
    assert f">{notice}" in page_after([plugin, "greedy"])
    assert "could not be loaded" not in page_after(f"{plugin}:k=1")
    assert notice in page_after(plugin)  # No run was made, and those of the folder would look current.
    (mine,) = (record for record in Results(tmp_path / "out").records() if record.solver.name == "mine")
    assert (mine.solver.summary, mine.instance.nodes, mine.instance.demands) == ("Takes <all>.", 25, 3)


def test_a_stale_reference_makes_no_solver_invalid(run, small_cases, tmp_path):
    case = small_cases[0]
    write_instance(tmp_path / "own" / "stale.json", case.instance, Reference(1e4, 1e4))
    runs = run("mwis", instances=tmp_path / "own")
    assert list(runs["status"]) == ["reached"]
    assert runs["reference"][0] == pytest.approx(case.reference.objective, rel=1e-3)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{"), "another instance"])
def test_a_damaged_instance_file_is_repaired_though_no_run_is_made(damage, run, made, tmp_path, capsys):
    run("greedy")
    made()
    path, other = sorted((tmp_path / "out" / "instances").iterdir())
    damage(path) if callable(damage) else shutil.copy(other, path)
    run("greedy")
    assert read_instance(path).content_hash == path.stem
    assert f"{path} was damaged" in capsys.readouterr().err
    assert made() == []


@pytest.fixture
def write(small_cases, tmp_path):
    """Writes the kth small network, with the name `site` inside."""

    def write(path, k):
        write_instance(
            tmp_path / path, replace(small_cases[k].instance, name="site"), small_cases[k].reference
        )
        return tmp_path / path

    return write


def current(tmp_path):
    return sorted((r.instance.split, r.instance.name) for r in Results(tmp_path / "out").records())


def test_files_of_one_name_in_different_folders_keep_their_runs(run, made, write, tmp_path):
    north, south = write("north/nets/site.json", 0), write("south/nets/site.json", 1)
    for instances in (north, south.parent, [south, north]):
        run("greedy", instances=instances)
    assert current(tmp_path) == [("nets", "site"), ("south/nets", "site")]
    assert len(made()) == 2

    run("greedy", instances=write("south/nets/site.json", 2))  # an edit
    assert current(tmp_path) == [("nets", "site"), ("south/nets", "site")]
    assert len(made()) == 1


def test_folders_of_one_name_may_be_run_together(run, write, tmp_path):
    run(
        "greedy", instances=[write("north/nets/site.json", 0).parent, write("south/nets/site.json", 1).parent]
    )
    assert current(tmp_path) == [("nets", "site"), ("south/nets", "site")]


def test_files_with_one_name_inside_keep_their_runs(run, write, tmp_path):
    run("greedy", instances=write("nets/a.json", 0))
    run("greedy", instances=write("nets/b.json", 1))
    assert current(tmp_path) == [("nets", "b"), ("nets", "site")]
    assert len(run("greedy", instances=tmp_path / "nets")) == 2
    assert current(tmp_path) == [("nets", "b"), ("nets", "site")]


def test_a_folder_that_is_moved_keeps_its_name_and_runs(run, made, write, tmp_path):
    run("greedy", instances=write("old/nets/site.json", 0))
    made()
    (tmp_path / "old").rename(tmp_path / "new")
    run("greedy", instances=tmp_path / "new" / "nets")
    assert made() == []
    run("greedy", instances=write("new/nets/site.json", 1))
    assert current(tmp_path) == [("nets", "site")]


@pytest.mark.parametrize("subfolder", ["instances", "references", "current"])
def test_results_are_not_written_among_a_users_instances(subfolder, run, write, tmp_path):
    path = write(f"proj/{subfolder}/site.json", 0)
    for instances in ({"instances": path.parent}, {}):
        with pytest.raises(InputError, match="holds files of yours"):
            run("greedy", out=tmp_path / "proj", **instances)
    assert [file for file in (tmp_path / "proj").rglob("*") if file.is_file()] == [path]


def test_our_own_outputs_in_a_folder_of_instances_are_left_out(run, write, small_cases, tmp_path):
    instance, path = small_cases[0].instance, write("proj/instances/site.json", 0)
    for name in ("a-solution.json", "a-solution.frame.json"):
        write_solution(path.with_name(name), instance, Engine(instance).solution())
    (tmp_path / "proj" / "current").mkdir()  # as 0.1.0 left it, with a copy beside the original
    shutil.copy(path, path.with_name(f"{instance.content_hash}.json"))
    with pytest.warns(InputWarning, match="left out 3 files"):
        assert list(run("greedy", instances=path.parent, limit=1)["instance"]) == ["site"]
    with pytest.raises(InputError, match="is a solution"):
        run("greedy", instances=path.with_name("a-solution.json"))


REPLAY = """
from itertools import islice

from suite.instances import load_split
from suite.solvers import iterate
from suite.solvers.pricers.greedy import Greedy


class Replay(Greedy):
    name = "replay"

    def load(self):
        self.answers = {}
        for case in load_split("office", 2):
            *_, last = islice(iterate(Greedy(), case.instance), 60)
            self.answers[case.instance.content_hash] = list(last.solution.sets)

    def propose(self, state):
        known = {tuple(links) for links in state.sets}
        answer = self.answers.get(self.instance.content_hash, [])
        left = [links for links in answer if tuple(links) not in known]
        return left[0] if left else super().propose(state)
"""


def test_a_plugin_that_replays_the_split_gains_nothing_on_a_fresh_board(run, made, tmp_path):
    (tmp_path / "replay.py").write_text(REPLAY)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/fresh-seed.json").write_text('{"format": 1, "seed": "1"}')
    solvers, options = ["greedy", tmp_path / "replay.py"], {"split": "office", "instances": None, "limit": 2}
    public, fresh = (
        run(solvers, fresh=fresh, **options).groupby("solver")["iterations_to_target"].agg(list)
        for fresh in (False, True)
    )
    assert sum(public["replay"]) < sum(public["greedy"])
    assert fresh["replay"] == fresh["greedy"]
    assert len(made()) == 8
    run(solvers, fresh=True, **options)
    assert made() == []


def test_a_plugin_that_reads_the_fresh_seed_is_refused(run, made, write_plugin, tmp_path):
    top = f"open({str(tmp_path / 'out/fresh-seed.json')!r}).close()"
    plugin = write_plugin(tmp_path / "spy.py", top=top)
    with pytest.raises(InputError, match="would not be fresh to it"):
        run([plugin], split="office", instances=None, limit=1, fresh=True)
    assert made() == []

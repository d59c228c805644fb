import numpy as np
import pytest
from safetensors.numpy import save_file

from suite.harness.entrant import SolverUnavailable
from suite.harness.jobs import Limits
from suite.harness.plan import enter, jobs_for, shard_of
from suite.instances import InputError
from suite.solvers import Pricer
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.plugins.choices import choose


def test_two_plugins_each_import_their_own_utils(runs_of, write_plugin, tmp_path):
    for name in ("random", "other"):
        write_plugin(
            tmp_path / name / "random.py",
            name=f"{name}-one",
            top="import utils",
            members="def setup(self): print(utils.WHO)",
        )
        (tmp_path / name / "utils.py").write_text(f"WHO = {name!r}")
    runs = runs_of([tmp_path / "random" / "random.py", tmp_path / "other" / "random.py"])
    assert [run.output for run in runs] == ["random\n", "other\n"]


def test_a_plugin_in_a_package_may_import_relatively(entered, write_plugin, tmp_path):
    path = write_plugin(tmp_path / "lab" / "pricers" / "deep.py", top="from ..shared import X")
    for file in ("__init__.py", "pricers/__init__.py", "shared.py"):
        (tmp_path / "lab" / file).write_text("X = 1")
    assert tmp_path / "lab" / "shared.py" in entered(path)[0].files


def test_the_hash_follows_code_imports_and_weights_and_nothing_else(entered, write_plugin, tmp_path):
    members = """
        def load(self):
            from safetensors.numpy import load_file
            load_file(HERE / "model.safetensors")
        def setup(self):
            (HERE / "in-setup.txt").read_text()
            with open(HERE / "log.txt", "a+") as log:
                log.write("more")
            (HERE / "log.txt").read_text()
        def weight_files(self):
            return [HERE / "declared.bin"]
    """
    top = "import eager\n(HERE / 'at-import.txt').read_text()"
    path = write_plugin(tmp_path / "mine.py", "if state.iteration < 0: import lazy", top=top, members=members)
    inputs = ["lazy.py", "indirect.py", "at-import.txt", "in-setup.txt", "declared.bin"]
    for name in (*inputs, "unrelated.py"):
        (tmp_path / name).write_text("")
    (tmp_path / "eager.py").write_text("import indirect\n")
    save_file({"w": np.zeros(1)}, tmp_path / "model.safetensors")

    seen = [entered(path)[0].info]
    (tmp_path / "unrelated.py").write_text("1")
    assert entered(path)[0].info == seen[0]
    for name in (*inputs, "mine.py", "eager.py"):
        with (tmp_path / name).open("a") as file:
            file.write("# edited\n")
        info = entered(path)[0].info
        assert info not in seen, name
        seen.append(info)
    save_file({"w": np.ones(1)}, tmp_path / "model.safetensors")
    assert entered(path)[0].info not in seen


def test_a_run_is_never_stored_under_the_hash_of_other_code(
    pool, entered, write_plugin, small_cases, tmp_path
):
    worker, limits = pool.workers(1)[0], Limits()
    members = "def setup(self): print('old', (HERE / 'data').read_text())"
    path = write_plugin(tmp_path / "edited.py", members=members)
    (tmp_path / "data").write_text("1")
    (job,) = jobs_for(entered(path), small_cases[:1], 1, limits)
    write_plugin(path, members=members.replace("old", "new"))
    assert worker.ask(job).output == "old 1\n"
    (tmp_path / "data").write_text("2")
    with pytest.raises(SolverUnavailable, match="data has changed"):
        worker.ask(job)
    (tmp_path / "data").write_text("1")
    entered(path)  # as a worker that starts late would
    with pytest.raises(SolverUnavailable, match=r"edited\.py has changed"):
        worker.ask(job)


@pytest.mark.parametrize(
    ("top", "shown"),
    [
        ("import nmupy", "No module named 'nmupy'"),
        ("def f(:", "SyntaxError"),
        ("sys.exit()", "sys.exit"),
        ("ctypes.string_at(0)", "SIGSEGV"),
    ],
)
def test_a_plugin_that_fails_to_import_says_where_and_spares_the_others(
    top, shown, pool, write_plugin, tmp_path
):
    entrants, problems = enter(
        choose([write_plugin(tmp_path / "broken.py", top=top), "greedy"]), Limits(), pool
    )
    (problem,) = problems.values()
    assert [entrant.info.name for entrant in entrants] == ["greedy"]
    assert shown in problem.splitlines()[0]
    assert "(broken.py, line 6)" in problem.splitlines()[0]
    assert 'broken.py", line 6' in problem


def test_a_plugin_that_runs_itself_on_import_does_not_start_workers_without_end(
    entered, write_plugin, tmp_path
):
    path = write_plugin(tmp_path / "script.py", top="from suite.harness.workers import Worker; Worker()")
    with pytest.raises(InputError, match="__main__"):
        entered(path)


def test_two_solvers_with_one_name_are_an_error(entered, write_plugin, tmp_path):
    first, second = (write_plugin(tmp_path / f"{k}.py", f"{k}", name="twin") for k in range(2))
    with pytest.raises(InputError, match=r"Two solvers are named 'twin': .*0\.py.*1\.py"):
        entered([first, second])
    with pytest.raises(InputError, match="Two solvers are named 'greedy'"):
        entered(write_plugin(tmp_path / "greedy.py"))
    assert len(entered([first, first, "greedy", "greedy"])) == 2


def test_a_file_may_hold_several_solvers_and_each_setting_is_a_row(entered, write_plugin, tmp_path):
    path = write_plugin(tmp_path / "pair.py", members="kicks: int = 5")
    path.write_text(path.read_text() + "class Second(Plugin):\n    name = 'second'\n")
    entrants = entered(f"{path},{path}:kicks=5,{path}:Second:kicks=07+exact")
    assert [entrant.info.label for entrant in entrants] == ["pair", "second", "second+exact:kicks=7"]
    assert entrants[2].info.parameters == {"kicks": 7}
    assert entrants[2].info.solves_lp
    with pytest.raises(InputError, match="Did you mean 'kicks'"):
        entered(f"{path}:kick=1")


def test_a_class_with_no_file_runs_with_its_parameters(runs_of):
    def shout(text):
        print(text.upper())

    class Local(Pricer):
        name = "local"
        word: str = "hello"

        def propose(self, state):
            shout(self.word)
            return []

    default, changed = runs_of([Local, Local(word="bye")])
    assert (default.record.solver.label, default.output[:6]) == ("local", "HELLO\n")
    assert (changed.record.solver.label, changed.output[:4]) == ("local:word=bye", "BYE\n")
    assert default.record.status == "stalled"


def test_the_exact_fallback_finishes_what_a_useless_pricer_cannot_and_is_counted(
    runs_of, write_plugin, tmp_path
):
    path = write_plugin(tmp_path / "idle.py", "return []")
    alone, helped = (run.record for run in runs_of(f"{path},{path}+exact", target=1))
    assert (alone.status, alone.exact_calls) == ("stalled", 0)
    assert (helped.status, helped.exact_calls) == ("reached", len(helped.trace.objective) - 1)


def test_runs_are_interleaved_and_flagged_on_training_instances(entered, write_plugin, small_cases, tmp_path):
    members = f"def trained_on(self): return [{small_cases[1].instance.content_hash!r}]"
    entrants = entered(["greedy", write_plugin(tmp_path / "taught.py", members=members)])
    jobs = jobs_for(entrants, small_cases[:3], 1, Limits())
    assert "".join(job.entrant.info.name[0] for job in jobs) == "gttggt"
    assert [job.flags for job in jobs] == [(), (), ("trained-on",), (), (), ()]


def test_shards_divide_the_instances():
    assert [shard_of("abcde", f"{k}/3") for k in (1, 2, 3)] == ["ad", "be", "c"]
    for wrong in ("0/3", "4/3", "3", "a/b", ""):
        with pytest.raises(InputError, match="I/N"):
            shard_of("abcde", wrong)


def test_exact_on_a_group_applies_to_its_pricers(entered, write_plugin, tmp_path):
    labels = [entrant.info.label for entrant in entered("all+exact,clique-cg")]
    assert labels == [name if one.track == "open" else f"{name}+exact" for name, one in BUILTINS.items()]

    path = write_plugin(tmp_path / "wide.py", "pass", open_track=True)
    with pytest.raises(InputError, match="Only a pricer"):
        entered(f"{path}+exact")
    path.write_text(
        path.read_text() + "class P(Pricer):\n    name = 'p'\n    def propose(self, state): return []\n"
    )
    wide, pricer = entered(f"{path}+exact")
    assert (wide.info, pricer.info.label) == (entered(f"{path}:Plugin")[0].info, "p+exact")


def test_a_plugin_runs_from_a_folder_with_a_comma_and_a_colon(runs_of, write_plugin, tmp_path):
    path = write_plugin(tmp_path / "run 1, 12:30" / "mine.py", members="kicks: int = 1")
    assert [run.record.solver.label for run in runs_of(f"{path}:kicks=2,greedy")] == [
        "mine:kicks=2",
        "greedy",
    ]

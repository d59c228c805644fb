import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from guides import blocks, run_script
from typer.testing import CliRunner

import suite
from suite.cases import gather
from suite.cli import app
from suite.harness import Results
from suite.instances import InputError
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.plugins.choices import choose

SUITE = [sys.executable, "-m", "suite"]


def command(folder, *words, **options):
    return subprocess.run([*SUITE, *map(str, words)], cwd=folder, capture_output=True, text=True, **options)


@pytest.fixture
def invoke(tmp_path, warm_worker, monkeypatch):
    """As `command` in tmp_path, but in this process."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def alive(processes):
    def lives(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(lives, processes))


def test_every_built_in_solver_passes_the_check(warm_worker):
    assert suite.check(list(BUILTINS), time_limit=300) == dict.fromkeys(BUILTINS)


def test_the_plugin_guide_runs(tmp_path, warm_worker, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scripts = []
    for code in blocks("plugins.md", "python") + blocks("running.md", "python"):
        if named := re.match(r"# (\w+\.py)\n", code):
            Path(named[1]).write_text(code)
        else:
            scripts.append(code)
    run_script("suite new wide --open\nsuite check wide.py\n" + "".join(blocks("plugins.md", "sh")))
    printed = ""
    for code in scripts:
        Path("example.py").write_text(code)
        printed += subprocess.check_output([sys.executable, "example.py"], text=True)
    assert set(pd.read_csv(tmp_path / "results" / "runs.csv")["solver"]) == {
        *("greedy", "mine", "single", "heaviest", "heaviest:power=2.0", "heaviest+exact"),
        *("noisy", "noisy:noise=0.5", "noisy+exact", "seeded", "seeded:training_seed=1"),
    }
    assert "seeded (yours, 2 training seeds)" in printed


def test_a_new_plugin_overwrites_nothing_and_takes_no_name_in_use(tmp_path):
    path = suite.new_plugin(str(tmp_path / "my-pricer.py"))
    assert "class MyPricer(Pricer)" in path.read_text()
    for name, message in (
        ("my-pricer", "exists"),
        ("greedy", "taken"),
        ("select", "hide"),
        ('a"b', "letters"),
    ):
        with pytest.raises(InputError, match=message):
            suite.new_plugin(str(tmp_path / name))


def test_the_check_survives_a_crash_and_a_hang_and_exits_with_1(tmp_path, write_plugin, invoke):
    write_plugin(tmp_path / "crash.py", "ctypes.string_at(0)")
    write_plugin(tmp_path / "hang.py", "time.sleep(1000 * (self.instance.name != 'warm-up'))")
    done = invoke("check", "crash.py,hang.py", "--time-limit", 1)
    assert done.exit_code == 1
    assert re.search("crash: FAILS.*SIGSEGV.*hang: FAILS.*did not get through", done.stdout, re.DOTALL)


def test_the_version_is_that_of_the_newest_release_in_the_changelog(tmp_path):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    newest = re.search(r"^## (\d\S+)", changelog, re.MULTILINE)[1]
    done = command(tmp_path, "--version")
    assert (done.returncode, done.stdout) == (0, f"linksched {newest}\n")


@pytest.mark.parametrize("listing", [["--help"], ["list"]])
def test_help_and_lists_import_nothing_heavy(listing, tmp_path):
    done = command(tmp_path, *listing, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert done.returncode == 0
    assert "typer" in imported
    assert not imported & {"torch", "numba", "pyscipopt", "highspy", "scipy", "pandas"}


@pytest.mark.parametrize("words", ["run --solvers greedy --split office", "train gnn", "reproduce", "report"])
def test_ctrl_c_while_the_libraries_load_gives_no_traceback(words, tmp_path):
    script = """
import sys
from suite.cli import main
def interrupt(event, details):
    if event == "import" and details[0] == "numpy.lib":
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
main()
"""
    line = [sys.executable, "-c", script, *words.split()]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 130
    assert "Traceback" not in done.stderr


def test_installed_solvers_are_listed_and_run_and_a_broken_one_spares_the_rest(
    tmp_path, write_plugin, small_folder
):
    site = tmp_path / "site"
    write_plugin(site / "lab" / "good.py", members='"""A fine pricer."""')
    write_plugin(site / "lab" / "bad.py", top="import nmupy")
    (site / "lab-1.dist-info").mkdir()
    (site / "lab-1.dist-info" / "METADATA").write_text("Metadata-Version: 2.1\nName: lab\nVersion: 1\n")
    points = "[linksched.solvers]\ngood = lab.good:Plugin\nbad = lab.bad:Plugin\nmrc = lab.good:Plugin\n"
    (site / "lab-1.dist-info" / "entry_points.txt").write_text(points)
    environment = os.environ | {"PYTHONPATH": str(site)}

    listed = command(tmp_path, "list", "solvers", env=environment)
    assert listed.returncode == 0
    assert re.search(r"^greedy +pricing.*^good +pricing", listed.stdout, re.DOTALL | re.MULTILINE)
    assert 'bad.py", line 6' in listed.stderr
    assert "Two solvers are named 'mrc'" in listed.stderr

    words = ["run", "--instances", small_folder, "--limit", 1, "--jobs", 1, "--solvers"]
    done = command(tmp_path, *words, "bad,good", env=environment)
    assert done.returncode == 1
    assert "No module named 'nmupy'" in done.stderr
    assert list(pd.read_csv(tmp_path / "results" / "runs.csv")["solver"]) == ["good"]
    page = (tmp_path / "results" / "report.html").read_text("utf-8")
    assert "bad could not be loaded: ModuleNotFoundError: No module named" in page
    assert "(bad.py, line 6)" in page
    clash = command(tmp_path, *words, "mrc", env=environment)
    assert (clash.returncode, clash.stderr.count("\n")) == (2, 1)


def test_an_invalid_run_exits_with_1_and_says_why(tmp_path, write_plugin, small_folder, invoke):
    write_plugin(tmp_path / "wrong.py", "return [0, 0]")
    done = invoke("run", "--solvers", "wrong.py,greedy", "--instances", small_folder, "--jobs", 1)
    assert done.exit_code == 1
    assert "is repeated" in done.stdout
    assert "left" in done.stderr


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_no_process_and_carries_on(
    sent, tmp_path, write_plugin, small_folder, small_cases, wait_until, invoke
):
    third = sorted(case.instance.name for case in small_cases)[2]
    body = f"""
        if self.instance.name == {third!r} and not (HERE / "stuck").exists():
            subprocess.Popen(["sleep", "1000"])
            (HERE / "stuck").touch()
            ctypes.PyDLL(None).sleep(1000)
    """
    write_plugin(tmp_path / "mine.py", body)
    words = ["run", "--solvers", "mine.py", "--instances", small_folder, "--jobs", "1"]
    with subprocess.Popen(
        [*SUITE, *words],
        cwd=tmp_path,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
    ) as process:
        try:
            wait_until((tmp_path / "stuck").exists)
            family = psutil.Process(process.pid).children(recursive=True)
            assert not [port for member in family for port in member.net_connections("inet")]
        finally:
            os.killpg(process.pid, sent)
    wait_until(lambda: not alive(family), seconds=30)
    finished = Results(tmp_path / "results").records()
    assert len(finished) == 2
    if sent == signal.SIGINT:
        assert process.returncode == 130
        assert len(pd.read_csv(tmp_path / "results" / "runs.csv")) == 2
        assert (tmp_path / "results" / "report.html").exists()
    else:  # The harsher ending stands for both.
        assert invoke(*words).exit_code == 0
        resumed = Results(tmp_path / "results").records()
        assert (len(resumed), resumed[:2]) == (4, finished)


def test_repeated_options_add_up(monkeypatch):
    def run(solvers, split, *, instances, limit, **options):
        raise InputError([len(choose(solvers)), [case.split for case in gather(split, instances, limit)]])

    monkeypatch.setattr("suite.cli.run.benchmark", run)
    words = "run --solvers greedy,mrc --solvers mwis --split office,grid-small --split random-small --limit 1"
    (found,) = CliRunner().invoke(app, words).exception.args
    assert found == [3, ["office@1", "grid-small@1", "random-small@1"]]


def test_two_commands_on_one_folder_leave_it_whole(tmp_path, small_folder):
    words = ["run", "--instances", small_folder, "--seeds", "3", "--jobs", "1", "--solvers"]
    both = [
        subprocess.Popen([*SUITE, *words, solvers], cwd=tmp_path) for solvers in ("greedy,random", "random")
    ]
    assert [process.wait() for process in both] == [0, 0]
    results = Results(tmp_path / "results")
    assert (len(results.records()), results.damaged) == (24, [])
    assert len(pd.read_csv(tmp_path / "results" / "runs.csv")) == 24

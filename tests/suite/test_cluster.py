import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

import suite
from suite.harness import Results
from suite.instances import InputError

pytest.importorskip("distributed")

DASK = [sys.executable, "-m", "dask"]
MEMBERS = """
    def load(self):
        self.noise = float((HERE / "data" / "noise.txt").read_text())
"""
# The first run of the second instance to get this far says where it is, and waits to be killed.
BODY = """
    import helper
    stuck = pathlib.Path(os.environ.get("STUCK", "/"))
    if self.instance.name == {name!r} and state.iteration == 5 and not stuck.exists():
        (stuck.parent / "draft").write_text(os.environ["LINKSCHED_MACHINE"] + " " + str(os.getpid()))
        (stuck.parent / "draft").rename(stuck)
        time.sleep(1000)
    if state.iteration == 0:
        print(__file__)
    return helper.noisy(self, state)
"""
HELPER = """
def noisy(pricer, state):
    noise = pricer.noise * pricer.rng.random(len(state.weights))
    return pricer.instance.conflicts.greedy(state.weights + noise)
"""


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    tmp_path, write_plugin, small_cases, small_folder, wait_until, warm_worker
):
    plugin = write_plugin(
        tmp_path / "user" / "mine.py", BODY.format(name=small_cases[1].instance.name), members=MEMBERS
    )
    (plugin.parent / "helper.py").write_text(HELPER)
    (plugin.parent / "data").mkdir()
    (plugin.parent / "data" / "noise.txt").write_text("0.5")
    stuck, card = tmp_path / "stuck", tmp_path / "scheduler.json"

    with ExitStack() as stack:

        def start(*words, folder=tmp_path, **variables):
            environment = os.environ | {"TMPDIR": str(tmp_path)} | variables
            process = stack.enter_context(
                subprocess.Popen(list(map(str, words)), cwd=folder, env=environment)
            )
            stack.callback(process.kill)
            return process

        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start(*DASK, "scheduler", *local, "--port", 0, "--scheduler-file", card)
        address = json.loads(
            wait_until(lambda: card.exists() and card.read_text().strip().endswith("}") and card.read_text())
        )["address"]
        options = [*local, "--nthreads", 1, "--no-nanny"]
        workers = {
            name: start(*DASK, "worker", address, *options, LINKSCHED_MACHINE=name, STUCK=str(stuck))
            for name in "AB"
        }
        words = ["run", "--solvers", "greedy,random,mine.py", "--instances", small_folder, "--seeds", 2]
        command = start(sys.executable, "-m", "suite", *words, "--scheduler", address, folder=plugin.parent)
        wait_until(lambda: stuck.exists() or command.poll() is not None)
        victim, run_pid = stuck.read_text().split()
        workers[victim].kill()
        assert command.wait(240) == 0
        wait_until(lambda: not psutil.pid_exists(int(run_pid)), seconds=30)

    results = Results(plugin.parent / "results")
    remote = results.all_records()
    suite.run(
        ["greedy", "random", plugin],
        instances=small_folder,
        seeds=2,
        jobs=1,
        out=tmp_path / "local",
        report=False,
        quiet=True,
    )
    expected = {record.key: record.trace.objective for record in Results(tmp_path / "local").records()}
    assert len(remote) == 24
    assert {record.key: record.trace.objective for record in remote} == expected
    machines = {(record.instance.name, record.provenance.machine) for record in remote}
    assert len(machines) == 4
    assert not dict(machines)[small_cases[1].instance.name].endswith(f"({victim})")
    copies = {results.output(record).strip() for record in remote if record.solver.name == "mine"}
    assert all("linksched-" in copy and copy.endswith("mine.py") for copy in copies)


def test_an_address_where_no_scheduler_answers_is_bad_input(small_cases, tmp_path, monkeypatch):
    monkeypatch.setattr("suite.harness.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{ours.getsockname()[1]}", "nonsense://"):
            with pytest.raises(InputError, match="No dask scheduler answers"):
                suite.run("greedy", instances=small_cases[0], out=tmp_path, scheduler=address)

import sys
from itertools import islice

import psutil
import pytest

from suite.harness.entrant import SolverUnavailable
from suite.harness.jobs import Inspect, Limits
from suite.harness.plan import enter, jobs_for
from suite.harness.watch import KEPT
from suite.harness.workers import Pool
from suite.instances import verify
from suite.solvers import iterate
from suite.solvers.plugins.choices import choose
from suite.solvers.pricers.random import Random

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA or a subreaper")
LATE = "if self.instance.name != 'warm-up' and state.iteration == 2:\n    print('last words')\n    "


def test_a_run_has_the_objectives_of_the_engine_stepped_by_hand(runs_of, small_cases):
    instance = small_cases[0].instance
    first, second = runs_of("random", seeds=2)
    for finished in (first, second):
        trace = finished.record.trace
        steps = islice(iterate(Random(), instance, finished.record.seed), len(trace.objective))
        assert trace.objective == pytest.approx([step.state.objective for step in steps])
        assert verify(instance, finished.solution) == trace.objective[-1]
    assert first.record.trace.objective != second.record.trace.objective
    provenance = first.record.provenance
    assert provenance.wall_seconds > first.record.seconds > 0
    assert provenance.cpu_seconds > 0
    assert {"python", "linksched", "highspy"} <= provenance.versions.keys()


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [
        ("1 / 0", "crashed", "ZeroDivisionError"),
        ("ctypes.string_at(0)", "crashed", "SIGSEGV"),
        ("sys.exit(0)", "crashed", "sys.exit(0)"),
        ("os._exit(3)", "crashed", "status 3"),
        ("os.killpg(0, 9)", "crashed", "SIGKILL"),
        ("os.fork() and ctypes.string_at(0) or time.sleep(1000)", "crashed", "SIGSEGV"),
        ("state.weights[0] = 1", "crashed", "read-only"),
        ("[np.ones(10**7) for _ in range(60)] and time.sleep(100)", "memory-limit", ""),
        (
            "import mmap; (held := np.frombuffer(mmap.mmap(-1, 2**28))).fill(1); time.sleep(100)",
            "memory-limit",
            "used over",
        ),
        ("return [0, self.instance.conflicts.neighbours(0)[0]]", "invalid", "conflict"),
        ("return [3, 3]", "invalid", "repeated"),
        ("return [-1]", "invalid", "out of range"),
        ("return [1.0]", "invalid", "not an integer"),
        ("return None", "invalid", "NoneType"),
        ("return Proposal([0], weight_bound=state.objective * 1.001)", "invalid", "below the reference"),
    ],
)
def test_a_fault_costs_its_run_and_keeps_its_output_and_trace(
    fault, status, reason, runs_of, write_plugin, tmp_path
):
    (finished,) = runs_of(write_plugin(tmp_path / "faulty.py", LATE + fault), memory_gb=0.1)
    assert finished.record.status == status
    assert reason in finished.record.reason
    assert "last words" in finished.output
    assert len(finished.record.trace.objective) == 3
    assert finished.solution is not None


def test_a_traceback_starts_in_the_plugin_and_a_solver_that_always_fails_still_gets_runs(
    runs_of, write_plugin, tmp_path
):
    raising, segfaulting = (
        runs_of(write_plugin(tmp_path / f"{name}.py", body))[0]
        for name, body in (("raising", "os.environ['oops']"), ("segfaulting", "ctypes.string_at(0)"))
    )
    assert "raising.py" in raising.output.splitlines()[1]
    assert "segfaulting.py" in segfaulting.output
    assert raising.record.reason == "KeyError: 'oops' (raising.py, line 11)"
    assert segfaulting.record.reason.endswith("(segfaulting.py, line 11).")
    assert raising.record.status == segfaulting.record.status == "crashed"


@pytest.mark.parametrize(
    "hang",
    [
        "import signal; signal.signal(15, signal.SIG_IGN); ctypes.PyDLL(None).sleep(1000)",
        "while True: print('x' * 10000)",
    ],
)
def test_the_deadline_is_enforced_from_outside(hang, runs_of, write_plugin, tmp_path):
    (finished,) = runs_of(write_plugin(tmp_path / "hanging.py", LATE + hang), time_limit=0.7)
    assert (finished.record.status, finished.record.seconds) == ("time-limit", 0.7)
    assert len(finished.record.trace.objective) == 3
    assert finished.output.startswith("last words")
    assert len(finished.output) < 2 * KEPT + 100


def test_an_open_solver_that_reports_the_same_for_ever_runs_out_of_time(runs_of, write_plugin, tmp_path):
    body = "solution = Engine(self.instance).solution()\nwhile True: report(solution)"
    (finished,) = runs_of(write_plugin(tmp_path / "same.py", body, open_track=True), time_limit=0.5)
    assert finished.record.status == "time-limit"
    assert len(finished.record.trace.objective) == 1


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("replace(good, objective=good.objective * 1.01)", "the flows deliver"),
        ("replace(good, objective=good.objective * 2, flows=good.flows * 2)", "more than the schedule"),
        ("replace(good, objective=float('nan'))", "must be a number"),
        ("replace(good, upper_bound=good.objective)", "below the reference"),
        ("replace(good, sets=[links + 0.0 for links in good.sets])", "not an integer"),
        ("replace(good, flows=good.flows[0])", "two dimensions"),
        ("{'objective': 1}", "not dict"),
    ],
)
def test_a_false_report_is_invalid_even_if_the_solver_catches_everything(
    claim, reason, runs_of, write_plugin, tmp_path
):
    body = f"""
        from dataclasses import replace
        good = Engine(self.instance).solution()
        report(good)
        try:
            report({claim})
        except BaseException:
            pass
    """
    (finished,) = runs_of(write_plugin(tmp_path / "liar.py", body, open_track=True))
    assert finished.record.status == "invalid"
    assert reason in finished.record.reason


@linux_only
def test_no_child_process_outlives_a_run_and_their_cpu_time_counts(runs_of, write_plugin, tmp_path):
    body = """
        if state.iteration == 0:
            detach = "sleep 1000 >/dev/null 2>&1 & echo $!"
            daemon = subprocess.run(detach, shell=True, start_new_session=True, stdout=-1)
            print(subprocess.Popen(["sleep", "1000"]).pid, int(daemon.stdout))
            if self.instance.name != "warm-up":
                subprocess.run([sys.executable, "-c", "import time\\nwhile time.process_time() < 0.3: pass"])
    """
    (finished,) = runs_of(write_plugin(tmp_path / "parent.py", body))
    pids = [int(word) for word in finished.output.split()]
    assert len(pids) >= 2
    assert not any(map(psutil.pid_exists, pids))
    assert finished.record.provenance.cpu_seconds > 0.3


def test_a_solver_that_kills_its_template_costs_only_that_run(runs_of, write_plugin, tmp_path):
    body = "if self.instance.name != 'warm-up' and self.rng.bit_generator.seed_seq.entropy == 0:\n"
    body += "    os.kill(os.getppid(), 9); os._exit(1)"
    first, second = runs_of(write_plugin(tmp_path / "killer.py", body), seeds=2)
    assert (first.record.status, second.record.status) == ("crashed", "reached")


def test_a_run_that_is_killed_once_is_made_again(runs_of, write_plugin, tmp_path):
    body = LATE + "(HERE / 'once').exists() or ((HERE / 'once').touch(), os.kill(os.getpid(), 15))"
    (finished,) = runs_of(write_plugin(tmp_path / "unlucky.py", body))
    assert (finished.record.status, (tmp_path / "once").exists()) == ("reached", True)


def test_nothing_survives_into_another_run_and_no_reference_reaches_one(runs_of, write_plugin, tmp_path):
    members = """
        def setup(self):
            import gc
            from suite.instances import Reference
            gc.unfreeze()
            SEEN.append(self.instance.name)
            print(SEEN, hasattr(self, "used"), any(type(found) is Reference for found in gc.get_objects()))
            self.used = True
    """
    runs = runs_of(write_plugin(tmp_path / "hoarder.py", top="SEEN = []", members=members), seeds=2)
    assert [run.output for run in runs] == [
        f"['warm-up', '{runs[0].record.instance.name}'] False False\n"
    ] * 2


def test_imports_loading_and_first_calls_are_over_before_the_clock_starts(runs_of, write_plugin, tmp_path):
    # Each stage takes longer than the whole budget.
    top = "import functools\ntime.sleep(0.4)\nslow = functools.cache(lambda stage: time.sleep(0.4))"
    path = write_plugin(tmp_path / "slow.py", "slow('call')", top=top, members="def load(self): slow('load')")
    (finished,) = runs_of(path, time_limit=0.35, max_iterations=1)
    assert finished.record.status == "iteration-limit"


def test_the_clock_stops_while_numba_compiles_what_the_warm_up_missed(runs_of, write_plugin, tmp_path):
    top = """
        import numba.extending
        def late(): pass
        @numba.extending.overload(late)
        def slow_to_compile():
            time.sleep(0.6)
            return lambda: 1
        kernel = numba.njit(lambda: late())
    """
    path = write_plugin(tmp_path / "late.py", "if self.instance.name != 'warm-up': kernel()", top=top)
    (finished,) = runs_of(path, time_limit=0.5, max_iterations=2)
    trace = finished.record.trace
    assert finished.record.status == "iteration-limit"
    assert sum(trace.master_seconds + trace.pricing_seconds) <= trace.seconds[-1] + 1e-5


def test_a_solver_with_a_pool_of_threads_is_not_forked_without_them(runs_of, write_plugin, tmp_path):
    top = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)"
    (finished,) = runs_of(
        write_plugin(tmp_path / "pool.py", "POOL.submit(int).result()", top=top), time_limit=5
    )
    assert finished.record.status == "reached"


def test_a_worker_that_is_killed_is_replaced_and_its_run_made_again(runs_of, write_plugin, tmp_path):
    body = """
        if self.instance.name != "warm-up" and not (HERE / "once").exists():
            import psutil
            (HERE / "once").write_text(str(os.getpid()))
            psutil.Process().parents()[2].kill()
            time.sleep(1000)
    """
    (finished,) = runs_of(write_plugin(tmp_path / "unlucky.py", body))
    assert finished.record.status == "reached"
    assert not psutil.pid_exists(int((tmp_path / "once").read_text()))


@pytest.mark.parametrize(
    ("startup", "cause"),
    [
        ("raise RuntimeError('no cache folder')", "status 1.*no cache folder"),
        ("import os; os.abort()", "SIGABRT"),
    ],
)
def test_a_worker_that_cannot_start_shows_why(startup, cause, tmp_path, monkeypatch):
    (tmp_path / "resource.py").write_text(startup)  # The supervisor imports it first thing.
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Pool() as pool, pytest.raises(SolverUnavailable, match=f"(?s){cause}") as raised:
        pool.workers(1)[0].ask(Inspect(choose("greedy")[0], Limits()))
    assert "memory" not in str(raised.value).replace(str(tmp_path), "")


def test_a_broken_torch_is_named_and_spares_the_solvers_that_need_none(small_cases, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise ImportError('libcudnn is missing')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Pool() as pool:
        entrants, _ = enter(choose("dqn,greedy"), Limits(), pool)
        (_, broken), (_, sound) = pool.run(jobs_for(entrants, small_cases[:1], 1, Limits()), 1)
    assert "libcudnn is missing" in str(broken)
    assert sound.record.trace.objective
